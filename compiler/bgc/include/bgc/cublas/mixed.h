// The `Ex` forms of gemm, which take their types as arguments.
#pragma once

enum cublasComputeType_t {
    CUBLAS_COMPUTE_16F = 64,
    CUBLAS_COMPUTE_16F_PEDANTIC,
    CUBLAS_COMPUTE_32F = 68,
    CUBLAS_COMPUTE_32F_PEDANTIC,
    CUBLAS_COMPUTE_64F = 70,
    CUBLAS_COMPUTE_64F_PEDANTIC,
    CUBLAS_COMPUTE_32I = 72,
    CUBLAS_COMPUTE_32I_PEDANTIC,
    CUBLAS_COMPUTE_32F_FAST_16F = 74,
    CUBLAS_COMPUTE_32F_FAST_16BF = 75,
    CUBLAS_COMPUTE_32F_FAST_TF32 = 77,
};
// All choose the one kernel that there is.
enum cublasGemmAlgo_t {
    CUBLAS_GEMM_DEFAULT = -1, CUBLAS_GEMM_DFALT = -1,
    CUBLAS_GEMM_ALGO0, CUBLAS_GEMM_ALGO1, CUBLAS_GEMM_ALGO2, CUBLAS_GEMM_ALGO3, CUBLAS_GEMM_ALGO4,
    CUBLAS_GEMM_ALGO5, CUBLAS_GEMM_ALGO6, CUBLAS_GEMM_ALGO7, CUBLAS_GEMM_ALGO8, CUBLAS_GEMM_ALGO9,
    CUBLAS_GEMM_ALGO10, CUBLAS_GEMM_ALGO11, CUBLAS_GEMM_ALGO12, CUBLAS_GEMM_ALGO13, CUBLAS_GEMM_ALGO14,
    CUBLAS_GEMM_ALGO15, CUBLAS_GEMM_ALGO16, CUBLAS_GEMM_ALGO17, CUBLAS_GEMM_ALGO18, CUBLAS_GEMM_ALGO19,
    CUBLAS_GEMM_ALGO20, CUBLAS_GEMM_ALGO21, CUBLAS_GEMM_ALGO22, CUBLAS_GEMM_ALGO23,
    CUBLAS_GEMM_DEFAULT_TENSOR_OP = 99, CUBLAS_GEMM_DFALT_TENSOR_OP = 99,
    CUBLAS_GEMM_ALGO0_TENSOR_OP, CUBLAS_GEMM_ALGO1_TENSOR_OP, CUBLAS_GEMM_ALGO2_TENSOR_OP,
    CUBLAS_GEMM_ALGO3_TENSOR_OP, CUBLAS_GEMM_ALGO4_TENSOR_OP, CUBLAS_GEMM_ALGO5_TENSOR_OP,
    CUBLAS_GEMM_ALGO6_TENSOR_OP, CUBLAS_GEMM_ALGO7_TENSOR_OP, CUBLAS_GEMM_ALGO8_TENSOR_OP,
    CUBLAS_GEMM_ALGO9_TENSOR_OP, CUBLAS_GEMM_ALGO10_TENSOR_OP, CUBLAS_GEMM_ALGO11_TENSOR_OP,
    CUBLAS_GEMM_ALGO12_TENSOR_OP, CUBLAS_GEMM_ALGO13_TENSOR_OP, CUBLAS_GEMM_ALGO14_TENSOR_OP,
    CUBLAS_GEMM_ALGO15_TENSOR_OP,
};

// The `cudaDataType` of the variable that a pointer is into, or -1.
__host__ int __bgc_variable_data_type(const void *pointer);
// Warns that the argument `name` points to another type than the argument `chooser` asks for.
__host__ void __bgc_wrong_data_type(const char *name, int given, const char *chooser, int wanted);

namespace cublas {

// Small integers say nothing of what they hold: they often stand in for halves, or for plain bytes.
constexpr int untyped = -1;
template <class T> constexpr int data_type = untyped;
template <> constexpr int data_type<float> = CUDA_R_32F;
template <> constexpr int data_type<double> = CUDA_R_64F;
template <> constexpr int data_type<__half> = CUDA_R_16F;
template <> constexpr int data_type<__nv_bfloat16> = CUDA_R_16BF;
template <> constexpr int data_type<int> = CUDA_R_32I;

template <bool> struct Only {};
template <> struct Only<true> { typedef void type; };

// Stands for a `void *` parameter, and keeps the type that the caller's pointer had.
struct Operand {
    void *address;
    int type;

    __host__ Operand(const void *pointer, int type = untyped) : address((void *)pointer), type(type) {}
    template <class T> __host__ Operand(const T *pointer) : Operand(pointer, data_type<T>) {}
    // A class that converts to a pointer, since C++ does not chain two conversions.
    template <class Holder, class = decltype((const void *)*(Holder *)nullptr), class = typename Only<(__bgc_is_class<Holder>)>::type>
    __host__ Operand(const Holder &holder) : Operand((const void *)const_cast<Holder &>(holder)) {}

    __host__ void expect(const char *name, const char *chooser, int wanted) const {
        if (type != untyped && type != wanted) __bgc_wrong_data_type(name, type, chooser, wanted);
    }
    // A factor is usually a variable, which tells its type even after a cast to `void *`.
    __host__ void expect_factor(const char *name, int wanted) const {
        Operand(address, type == untyped ? __bgc_variable_data_type(address) : type).expect(name, "computeType", wanted);
    }
};

// The type of `alpha` and `beta`. `compute` is a cublasComputeType_t or, as before CUDA 11, a cudaDataType.
__host__ inline int factor_type(int compute) {
    switch (compute) {
    case CUBLAS_COMPUTE_16F: case CUBLAS_COMPUTE_16F_PEDANTIC: return CUDA_R_16F;
    case CUBLAS_COMPUTE_64F: case CUBLAS_COMPUTE_64F_PEDANTIC: return CUDA_R_64F;
    case CUBLAS_COMPUTE_32F: case CUBLAS_COMPUTE_32F_PEDANTIC: case CUBLAS_COMPUTE_32F_FAST_16F:
    case CUBLAS_COMPUTE_32F_FAST_16BF: case CUBLAS_COMPUTE_32F_FAST_TF32: return CUDA_R_32F;
    default: return compute;
    }
}

}  // namespace cublas

__host__ inline cublasStatus_t cublasGemmStridedBatchedEx(
    cublasHandle_t h, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n, int k, cublas::Operand alpha,
    cublas::Operand a, cudaDataType a_type, int lda, long long a_step, cublas::Operand b, cudaDataType b_type, int ldb,
    long long b_step, cublas::Operand beta, cublas::Operand c, cudaDataType c_type, int ldc, long long c_step, int batches,
    int compute, cublasGemmAlgo_t) {
    int factors = cublas::factor_type(compute);
    auto check_types = [&] {
        alpha.expect_factor("alpha", factors), beta.expect_factor("beta", factors);
        a.expect("A", "Atype", a_type), b.expect("B", "Btype", b_type), c.expect("C", "Ctype", c_type);
    };
#define __BGC_CASE(In, Out, Factor, Sum)                                                                              \
    if (a_type == cublas::data_type<In> && c_type == cublas::data_type<Out> && factors == cublas::data_type<Factor>)  \
        return check_types(), cublas::multiply<Sum>(h, op_a, op_b, m, n, k, (const Factor *)alpha.address,            \
            (const In *)a.address, lda, a_step, (const In *)b.address, ldb, b_step, (const Factor *)beta.address,     \
            (Out *)c.address, ldc, c_step, batches)
    if (a_type != b_type) return __BGC_FAIL(CUBLAS_STATUS_NOT_SUPPORTED, "`Atype` and `Btype` must be the same");
    __BGC_CASE(float, float, float, float);
    __BGC_CASE(double, double, double, double);
    __BGC_CASE(__half, float, float, float);
    __BGC_CASE(__half, __half, float, float);
    __BGC_CASE(__half, __half, __half, float);
#undef __BGC_CASE
    if (a_type > CUDA_R_16F) __bgc_unsupported_call("bgc's cuBLAS has no matrices of bfloat16, integers or complex numbers");
    return __BGC_FAIL(CUBLAS_STATUS_NOT_SUPPORTED, "`Ctype` and the compute type must be those of `Atype`, except that "
                                                   "halves can be computed in float, with `C` in either");
}
__host__ inline cublasStatus_t cublasGemmEx(
    cublasHandle_t h, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n, int k, cublas::Operand alpha,
    cublas::Operand a, cudaDataType a_type, int lda, cublas::Operand b, cudaDataType b_type, int ldb,
    cublas::Operand beta, cublas::Operand c, cudaDataType c_type, int ldc, int compute, cublasGemmAlgo_t algorithm) {
    return cublasGemmStridedBatchedEx(h, op_a, op_b, m, n, k, alpha, a, a_type, lda, 0, b, b_type, ldb, 0, beta, c, c_type,
                                      ldc, 0, 1, compute, algorithm);
}
__host__ inline cublasStatus_t cublasGemmBatchedEx(
    cublasHandle_t h, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n, int k, cublas::Operand alpha,
    const void *const *a, cudaDataType a_type, int lda, const void *const *b, cudaDataType b_type, int ldb,
    cublas::Operand beta, void *const *c, cudaDataType c_type, int ldc, int batches, int compute, cublasGemmAlgo_t algorithm) {
    return cublas::for_each_batch(h, a, b, c, batches, [&](const void *left, const void *right, void *out) {
        return cublasGemmEx(h, op_a, op_b, m, n, k, alpha, left, a_type, lda, right, b_type, ldb, beta, out, c_type, ldc,
                            compute, algorithm);
    });
}
__host__ inline cublasStatus_t cublasSgemmEx(
    cublasHandle_t h, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n, int k, const float *alpha,
    cublas::Operand a, cudaDataType a_type, int lda, cublas::Operand b, cudaDataType b_type, int ldb, const float *beta,
    cublas::Operand c, cudaDataType c_type, int ldc) {
    return cublasGemmEx(h, op_a, op_b, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta, c, c_type, ldc,
                        CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
}
