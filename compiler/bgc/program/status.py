"""CUDA's error codes, and the exception by which a call fails with one."""

from __future__ import annotations

from enum import IntEnum

from bgc.diagnostics import Diagnostic


class Status(IntEnum):
    """The `cudaError` enum of `include/bgc/runtime/errors.h`, with what CUDA prints for each."""

    text: str

    def __new__(cls, value: int, text: str = "") -> Status:
        status = int.__new__(cls, value)
        status._value_ = value
        status.text = text
        return status

    cudaSuccess = 0, "no error"
    cudaErrorInvalidValue = 1, "invalid argument"
    cudaErrorMemoryAllocation = 2, "out of memory"
    cudaErrorInitializationError = 3, "initialization error"
    cudaErrorCudartUnloading = 4, "driver shutting down"
    cudaErrorProfilerDisabled = 5, "profiler disabled while using external profiling tool"
    cudaErrorProfilerNotInitialized = 6, "profiler not initialized: call cudaProfilerInitialize()"
    cudaErrorProfilerAlreadyStarted = 7, "profiler already started"
    cudaErrorProfilerAlreadyStopped = 8, "profiler already stopped"
    cudaErrorInvalidConfiguration = 9, "invalid configuration argument"
    cudaErrorInvalidPitchValue = 12, "invalid pitch argument"
    cudaErrorInvalidSymbol = 13, "invalid device symbol"
    cudaErrorInvalidHostPointer = 16, "invalid host pointer"
    cudaErrorInvalidDevicePointer = 17, "invalid device pointer"
    cudaErrorInvalidTexture = 18, "invalid texture reference"
    cudaErrorInvalidTextureBinding = 19, "texture is not bound to a pointer"
    cudaErrorInvalidChannelDescriptor = 20, "invalid channel descriptor"
    cudaErrorInvalidMemcpyDirection = 21, "invalid copy direction for memcpy"
    cudaErrorAddressOfConstant = 22, "invalid address of constant"
    cudaErrorTextureFetchFailed = 23, "fetch from texture failed"
    cudaErrorTextureNotBound = 24, "cannot fetch from a texture that is not bound"
    cudaErrorSynchronizationError = 25, "incorrect use of __syncthreads()"
    cudaErrorInvalidFilterSetting = 26, "linear filtering not supported for non-float type"
    cudaErrorInvalidNormSetting = 27, "read as normalized float not supported for data type"
    cudaErrorMixedDeviceExecution = (
        28,
        "device emulation mode and device execution mode cannot be mixed",
    )
    cudaErrorNotYetImplemented = 31, "feature not yet implemented"
    cudaErrorMemoryValueTooLarge = 32, "memory size or pointer value too large to fit in 32 bit"
    cudaErrorInsufficientDriver = 35, "CUDA driver version is insufficient for CUDA runtime version"
    cudaErrorInvalidSurface = 37, "invalid surface reference"
    cudaErrorDuplicateVariableName = 43, "duplicate global variable looked up by string name"
    cudaErrorDuplicateTextureName = 44, "duplicate texture looked up by string name"
    cudaErrorDuplicateSurfaceName = 45, "duplicate surface looked up by string name"
    cudaErrorDevicesUnavailable = 46, "CUDA-capable device(s) is/are busy or unavailable"
    cudaErrorIncompatibleDriverContext = 49, "incompatible driver context"
    cudaErrorMissingConfiguration = 52, "__global__ function call is not configured"
    cudaErrorPriorLaunchFailure = 53, "unspecified launch failure in prior launch"
    cudaErrorLaunchMaxDepthExceeded = 65, "launch would exceed maximum depth of nested launches"
    cudaErrorLaunchFileScopedTex = (
        66,
        "launch failed because kernel uses unsupported, file-scoped textures (texture objects "
        "are supported)",
    )
    cudaErrorLaunchFileScopedSurf = (
        67,
        "launch failed because kernel uses unsupported, file-scoped surfaces (surface objects "
        "are supported)",
    )
    cudaErrorSyncDepthExceeded = (
        68,
        "cudaDeviceSynchronize failed because caller's grid depth exceeds "
        "cudaLimitDevRuntimeSyncDepth",
    )
    cudaErrorLaunchPendingCountExceeded = (
        69,
        "launch failed because launch would exceed cudaLimitDevRuntimePendingLaunchCount",
    )
    cudaErrorInvalidDeviceFunction = 98, "invalid device function"
    cudaErrorNoDevice = 100, "no CUDA-capable device is detected"
    cudaErrorInvalidDevice = 101, "invalid device ordinal"
    cudaErrorStartupFailure = 127, "startup failure in cuda runtime"
    cudaErrorInvalidKernelImage = 200, "device kernel image is invalid"
    cudaErrorMapBufferObjectFailed = 205, "mapping of buffer object failed"
    cudaErrorUnmapBufferObjectFailed = 206, "unmapping of buffer object failed"
    cudaErrorNoKernelImageForDevice = (
        209,
        "no kernel image is available for execution on the device",
    )
    cudaErrorECCUncorrectable = 214, "uncorrectable ECC error encountered"
    cudaErrorUnsupportedLimit = 215, "limit is not supported on this architecture"
    cudaErrorDeviceAlreadyInUse = (
        216,
        "exclusive-thread device already in use by a different thread",
    )
    cudaErrorPeerAccessUnsupported = 217, "peer access is not supported between these two devices"
    cudaErrorInvalidPtx = 218, "a PTX JIT compilation failed"
    cudaErrorInvalidGraphicsContext = 219, "invalid OpenGL or DirectX context"
    cudaErrorNvlinkUncorrectable = 220, "uncorrectable NVLink error detected during the execution"
    cudaErrorJitCompilerNotFound = 221, "PTX JIT compiler library not found"
    cudaErrorSharedObjectSymbolNotFound = 302, "shared object symbol not found"
    cudaErrorSharedObjectInitFailed = 303, "shared object initialization failed"
    cudaErrorOperatingSystem = 304, "OS call failed or operation not supported on this OS"
    cudaErrorInvalidResourceHandle = 400, "invalid resource handle"
    cudaErrorIllegalState = 401, "the operation cannot be performed in the present state"
    cudaErrorSymbolNotFound = 500, "named symbol not found"
    cudaErrorNotReady = 600, "device not ready"
    cudaErrorIllegalAddress = 700, "an illegal memory access was encountered"
    cudaErrorLaunchOutOfResources = 701, "too many resources requested for launch"
    cudaErrorLaunchTimeout = 702, "the launch timed out and was terminated"
    cudaErrorPeerAccessAlreadyEnabled = 704, "peer access is already enabled"
    cudaErrorPeerAccessNotEnabled = 705, "peer access has not been enabled"
    cudaErrorSetOnActiveProcess = 708, "cannot set while device is active in this process"
    cudaErrorAssert = 710, "device-side assert triggered"
    cudaErrorTooManyPeers = 711, "peer mapping resources exhausted"
    cudaErrorHostMemoryAlreadyRegistered = (
        712,
        "part or all of the requested memory range is already mapped",
    )
    cudaErrorHostMemoryNotRegistered = (
        713,
        "pointer does not correspond to a registered memory region",
    )
    cudaErrorHardwareStackError = 714, "hardware stack error"
    cudaErrorIllegalInstruction = 715, "an illegal instruction was encountered"
    cudaErrorMisalignedAddress = 716, "misaligned address"
    cudaErrorInvalidAddressSpace = 717, "operation not supported on global/shared address space"
    cudaErrorInvalidPc = 718, "invalid program counter"
    cudaErrorLaunchFailure = 719, "unspecified launch failure"
    cudaErrorCooperativeLaunchTooLarge = 720, "too many blocks in cooperative launch"
    cudaErrorNotPermitted = 800, "operation not permitted"
    cudaErrorNotSupported = 801, "operation not supported"
    cudaErrorStreamCaptureUnsupported = 900, "operation not permitted when stream is capturing"
    cudaErrorStreamCaptureInvalidated = (
        901,
        "operation failed due to a previous error during capture",
    )
    cudaErrorStreamCaptureMerge = (
        902,
        "operation would result in a merge of separate capture sequences",
    )
    cudaErrorStreamCaptureUnmatched = (903, "capture was not ended in the same stream as it began")
    cudaErrorStreamCaptureUnjoined = (904, "capturing stream has unjoined work")
    cudaErrorStreamCaptureIsolation = (
        905,
        "dependency created on uncaptured work in another stream",
    )
    cudaErrorStreamCaptureImplicit = (
        906,
        "operation would make the legacy stream depend on a capturing blocking stream",
    )
    cudaErrorCapturedEvent = (
        907,
        "operation not permitted on an event last recorded in a capturing stream",
    )
    cudaErrorStreamCaptureWrongThread = (
        908,
        "attempt to terminate a thread-local capture sequence from another thread",
    )
    cudaErrorGraphExecUpdateFailure = (
        910,
        "the graph update was not performed because it included changes which violated "
        "constraints specific to instantiated graph update",
    )
    cudaErrorUnknown = 999, "unknown error"
    cudaErrorApiFailureBase = 10000, "api failure base"


class CudaError(Exception):
    """A call fails. The user is warned with `reason`, unless `finding` says it better."""

    def __init__(
        self, status: Status, reason: str = "", hint: str = "", finding: Diagnostic | None = None
    ) -> None:
        super().__init__(reason)
        self.status = status
        self.reason = reason
        self.hint = hint
        self.finding = finding
