# GPUPERF_CUDA
# Sets NVCC, CUDA_DIALECT, CUDA_GENCODE, CUDA_CFLAGS and CUDA_LIBS, and defines HAVE_NCCL_H. Only the
# runtime is linked. cuBLAS and NCCL are loaded by name, so their folders go in the RUNPATH.
AC_DEFUN([GPUPERF_CUDA], [
AC_ARG_VAR([NVCCFLAGS], [extra flags for nvcc, such as -ccbin g++-12])
_GPUPERF_CUDA_COMPILER
_GPUPERF_CUDA_RUNTIME
_GPUPERF_CUDA_CUBLAS
_GPUPERF_CUDA_NVML
_GPUPERF_CUDA_NCCL
_GPUPERF_CUDA_ARCHS
_GPUPERF_CUDA_DIALECT
AC_SUBST([NVCC])
AC_SUBST([CUDA_DIALECT])
AC_SUBST([CUDA_GENCODE])
AC_SUBST([CUDA_CFLAGS])
AC_SUBST([CUDA_LIBS])
])

# _GPUPERF_CUDA_FIND(VARIABLE, FILE, GIVEN-ROOT, [IF-MISSING])
# Sets VARIABLE to the folder of FILE: under GIVEN-ROOT if there is one, otherwise in the toolkit or
# the system.
AC_DEFUN([_GPUPERF_CUDA_FIND], [
AC_MSG_CHECKING([for $2])
AS_CASE(["$3"],
    ["" | yes], [$1=$("$srcdir/tools/find-cuda" folder $2 "$cuda_root" /usr/local /usr)],
    [$1=$("$srcdir/tools/find-cuda" folder $2 "$3")])
AC_MSG_RESULT([${$1:-no}])
AS_IF([test -z "$$1"], [$4], [AS_CASE([$2],
    [*.h], [GPUPERF_SYSTEM_INCLUDE([CUDA_CFLAGS], [$$1])],
    [*.so*], [_GPUPERF_CUDA_RUNPATH([$$1])])])
])

# A system folder in the RUNPATH would come before the folder of the chosen MPI.
AC_DEFUN([_GPUPERF_CUDA_RUNPATH], [
AS_CASE(["$1: $CUDA_LIBS "],
    [/usr/lib:* | /usr/lib64:* | /usr/lib/*-linux-gnu:* | *",$1 "*], [],
    [CUDA_LIBS="$CUDA_LIBS -Wl,-rpath,$1"])
])

AC_DEFUN([_GPUPERF_CUDA_COMPILER], [
AC_ARG_WITH([cuda], [AS_HELP_STRING([--with-cuda=DIR],
    [the CUDA toolkit @<:@default: that of nvcc on PATH, CUDA_HOME, /usr/local/cuda@:>@])])
AS_CASE([$with_cuda], [yes], [with_cuda=],
    [no], [AC_MSG_ERROR([to build without CUDA, use --disable-gpuperf-mpi])])
AC_MSG_CHECKING([for nvcc])
cuda_root=$("$srcdir/tools/find-cuda" toolkit "$with_cuda")
NVCC=${cuda_root:+$cuda_root/bin/nvcc}
AC_MSG_RESULT([${NVCC:-no}])
AS_IF([test -z "$NVCC"], [AC_MSG_ERROR([no CUDA compiler${with_cuda:+ in $with_cuda/bin}.
Name the toolkit with --with-cuda=DIR, or let ./bootstrap build fetch one.
To build gpuperf-report alone, use --disable-gpuperf-mpi.])])
])

AC_DEFUN([_GPUPERF_CUDA_RUNTIME], [
_GPUPERF_CUDA_FIND([cuda_include], [cuda_runtime_api.h], [$cuda_root],
    [AC_MSG_ERROR([the toolkit in $cuda_root lacks the CUDA runtime's headers])])
_GPUPERF_CUDA_FIND([cuda_lib], [libcudart_static.a], [$cuda_root],
    [AC_MSG_ERROR([the toolkit in $cuda_root lacks the static CUDA runtime])])
CUDA_LIBS="$cuda_lib/libcudart_static.a -ldl -lrt -lstdc++ -Wl,--enable-new-dtags"
])

AC_DEFUN([_GPUPERF_CUDA_CUBLAS], [
AC_ARG_WITH([cublas],
    [AS_HELP_STRING([--with-cublas=DIR], [cuBLAS, if it is not in the toolkit])])
_GPUPERF_CUDA_FIND([cublas_include], [cublasLt.h], [$with_cublas],
    [AC_MSG_ERROR([cuBLAS is required: name its folder with --with-cublas=DIR])])
_GPUPERF_CUDA_FIND([cublas_lib], ['libcublasLt.so.*'], [$with_cublas],
    [AC_MSG_WARN([cuBLAS will have to be on the library path at run time])])
])

AC_DEFUN([_GPUPERF_CUDA_NVML], [
AC_ARG_WITH([nvml], [AS_HELP_STRING([--with-nvml=DIR], [nvml.h, if it is not in the toolkit])])
_GPUPERF_CUDA_FIND([nvml_include], [nvml.h], [$with_nvml],
    [AC_MSG_ERROR([nvml.h is required. NVIDIA ships it as cuda-nvml-dev.
Name its folder with --with-nvml=DIR, or let ./bootstrap build fetch it.])])
])

AC_DEFUN([_GPUPERF_CUDA_NCCL], [
AC_ARG_WITH([nccl],
    [AS_HELP_STRING([--with-nccl=DIR|no], [NCCL, for the nccl test @<:@default: if found@:>@])])
AS_IF([test "$with_nccl" != no], [
    _GPUPERF_CUDA_FIND([nccl_include], [nccl.h], [$with_nccl],
        [AS_IF([test -n "$with_nccl"], [AC_MSG_ERROR([--with-nccl=$with_nccl: no nccl.h])])])
])
AS_IF([test -n "$nccl_include"], [
    AC_DEFINE([HAVE_NCCL_H], [1], [Define to 1 if the nccl test can be built.])
    _GPUPERF_CUDA_FIND([nccl_lib], [libnccl.so.2], [$with_nccl],
        [AC_MSG_WARN([NCCL will have to be on the library path at run time])])
])
])

AC_DEFUN([_GPUPERF_CUDA_ARCHS], [
AC_ARG_WITH([cuda-archs], [AS_HELP_STRING([--with-cuda-archs="80 90"],
    [GPU architectures; the newest also gets PTX @<:@default: all of nvcc's from 70 up@:>@])])
AC_MSG_CHECKING([for GPU architectures])
cuda_supported=$("$NVCC" --list-gpu-code | sed -n 's/^sm_//p' | sort -n |
    awk '@S|@1 + 0 >= 70' | xargs)
AS_CASE([$with_cuda_archs], ["" | yes], [with_cuda_archs=$cuda_supported])
cuda_archs=$(echo "$with_cuda_archs" | sed 's/sm_//g; s/\.//g' | tr ',; ' '\n\n\n' |
    sort -u | sort -n | xargs)
AC_MSG_RESULT([$cuda_archs])
AS_IF([test -z "$cuda_archs"], [AC_MSG_ERROR([no GPU architecture to build for])])
for cuda_arch in $cuda_archs; do
    dnl 90a and 100f are variants of 90 and 100.
    AS_CASE([" $cuda_supported "], [*" ${cuda_arch%@<:@af@:>@} "*], [],
        [AC_MSG_ERROR([$NVCC cannot build for '$cuda_arch'. It supports: $cuda_supported])])
    CUDA_GENCODE="$CUDA_GENCODE -gencode arch=compute_$cuda_arch,code=sm_$cuda_arch"
done
CUDA_GENCODE="$CUDA_GENCODE -gencode arch=compute_$cuda_arch,code=compute_$cuda_arch"
AC_DEFINE_UNQUOTED([CUDA_ARCHS], ["$cuda_archs"], [The GPU architectures that have kernels.])
])

# nvcc rejects a g++ newer than itself: before CUDA 13.4, that includes GCC 16. So kernels get the
# newest g++ that works, and C++20, the newest dialect that all of these toolkits have.
AC_DEFUN([_GPUPERF_CUDA_DIALECT], [
AC_MSG_CHECKING([for a C++ compiler that nvcc accepts])
echo '__global__ void probe() {} int main() { probe<<<1, 1>>>(); }' >conftest.cu
for cuda_host in "" g++-15 g++-14 g++-13 g++-12 g++-11 g++-10 none; do
    AS_IF([test "$cuda_host" = none], [AC_MSG_RESULT([no])
        AC_MSG_FAILURE([nvcc cannot build a program. If it rejects your g++, install an older
one for the kernels, or name one with NVCCFLAGS='-ccbin PATH'.])])
    CUDA_DIALECT="-std=c++20${cuda_host:+ -ccbin $cuda_host}"
    AS_IF([{ "$NVCC" $CUDA_DIALECT $NVCCFLAGS -arch=sm_$cuda_arch -c conftest.cu -o conftest.o &&
            $CC $CFLAGS $LDFLAGS -pthread conftest.o $CUDA_LIBS -o conftest
          } >&AS_MESSAGE_LOG_FD 2>&1], [break])
done
AC_MSG_RESULT([${cuda_host:-its default}])
rm -f conftest.cu conftest.o conftest
])
