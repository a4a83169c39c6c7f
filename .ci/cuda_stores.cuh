// The stores with a cache hint that nvcc has and clang's CUDA headers lack, for clang-tidy alone.
#pragma once
#pragma clang system_header

template <class T>
__device__ void __stcg(T* to, T value);
template <class T>
__device__ void __stcs(T* to, T value);
template <class T>
__device__ void __stwb(T* to, T value);
