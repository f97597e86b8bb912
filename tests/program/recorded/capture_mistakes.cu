// Each call during a capture: what it returns, the capture's state after it, and how that ends.
#include <cstdio>

__global__ void bump(int *n) { ++*n; }
__device__ int symbol;
void nothing(void *) {}

cudaStream_t stream, other;
cudaEvent_t captured, plain;
int *device, *pinned, *spare, *spare_pinned, host;
float ms;

template <class Call> void attempt(const char *name, Call call) {
    printf("%s:", name);
    for (unsigned flags : {cudaStreamDefault, cudaStreamNonBlocking})
        for (auto mode : {cudaStreamCaptureModeGlobal, cudaStreamCaptureModeRelaxed}) {
            cudaStreamCreateWithFlags(&stream, flags), cudaStreamCreate(&other);
            cudaEventCreate(&captured), cudaEventCreate(&plain), cudaEventRecord(plain);
            cudaMalloc(&spare, 4), cudaMallocHost(&spare_pinned, 4);
            cudaDeviceSynchronize();
            cudaStreamBeginCapture(stream, mode);
            bump<<<1, 1, 0, stream>>>(device);
            cudaEventRecord(captured, stream);
            int status = call();
            cudaStreamCaptureStatus state;
            cudaStreamIsCapturing(stream, &state);
            cudaGraph_t graph = nullptr;
            int end = cudaStreamEndCapture(stream, &graph);
            printf("  %d %d %d %d", status, state, end, graph != nullptr);
            cudaGetLastError();
        }
    printf("\n");
}
#define ATTEMPT(...) attempt(#__VA_ARGS__, [] { return __VA_ARGS__; })

cudaError_t launch(cudaStream_t on) { bump<<<1, 1, 0, on>>>(device); return cudaGetLastError(); }
cudaError_t branch() { return cudaStreamWaitEvent(other, captured); }
cudaError_t join() { cudaEventRecord(captured, other); return cudaStreamWaitEvent(stream, captured); }

int main() {
    cudaMalloc(&device, 4), cudaMemset(device, 0, 4), cudaMallocHost(&pinned, 4);
    launch(0);
    ATTEMPT(launch(0));
    ATTEMPT(launch(other));
    ATTEMPT(launch(cudaStreamPerThread));
    ATTEMPT(cudaMemcpy(&host, device, 4, cudaMemcpyDeviceToHost));
    ATTEMPT(cudaMemcpy(device, &host, 4, cudaMemcpyHostToDevice));
    ATTEMPT(cudaMemcpyAsync(device, pinned, 4, cudaMemcpyHostToDevice));
    ATTEMPT(cudaMemcpyAsync(device, &host, 4, cudaMemcpyHostToDevice, stream));
    ATTEMPT(cudaMemcpyToSymbol(symbol, &host, 4));
    ATTEMPT(cudaMemset(device, 0, 4));
    ATTEMPT(cudaDeviceSynchronize());
    ATTEMPT(cudaStreamSynchronize(0));
    ATTEMPT(cudaStreamSynchronize(stream));
    ATTEMPT(cudaStreamSynchronize(other));
    ATTEMPT(cudaEventRecord(plain));
    ATTEMPT(cudaEventSynchronize(plain));
    ATTEMPT(cudaEventSynchronize(captured));
    ATTEMPT(cudaEventElapsedTime(&ms, plain, captured));
    ATTEMPT(cudaStreamWaitEvent(stream, plain));
    ATTEMPT(cudaStreamWaitEvent(0, captured));
    ATTEMPT(cudaLaunchHostFunc(stream, nothing, nullptr));
    ATTEMPT(cudaMalloc(&spare, 4));
    ATTEMPT(cudaMallocManaged(&spare, 4));
    ATTEMPT(cudaMallocHost(&spare_pinned, 4));
    ATTEMPT(cudaMallocAsync(&spare, 4, stream));
    ATTEMPT(cudaMallocAsync(&spare, 4, other));
    ATTEMPT(cudaFree(spare));
    ATTEMPT(cudaFreeAsync(spare, other));
    ATTEMPT(cudaFree(nullptr));
    ATTEMPT(cudaFreeHost(spare_pinned));
    ATTEMPT(branch());
    ATTEMPT(branch(), launch(other));
    ATTEMPT(branch(), launch(other), join());
    ATTEMPT(branch(), launch(other), join(), launch(other));
    ATTEMPT(branch(), launch(0));
    ATTEMPT(cudaStreamSynchronize(stream), cudaGetLastError(), launch(stream));
    ATTEMPT(cudaStreamSynchronize(stream), cudaMemsetAsync(device, 0, 4, stream));
    ATTEMPT(cudaStreamSynchronize(stream), cudaMalloc(&spare, 4));
    ATTEMPT(cudaStreamSynchronize(stream), cudaMemset(device, 0, 4));
    for (int code = 902; code <= 908; code++)
        printf("%s: %s\n", cudaGetErrorName((cudaError_t)code), cudaGetErrorString((cudaError_t)code));
}
