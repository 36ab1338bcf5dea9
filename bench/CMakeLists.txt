add_executable(weft_bench main.cpp matrices.cpp measure.cpp report.cpp least_bytes.cpp bandwidth.cpp layer.cpp
                          matrix_vector.cpp gathered_vector.cpp transposed_vector.cpp solver.cpp sparse_product.cpp
                          streams.cpp transposed.cpp sparse_algebra.cpp small.cpp opencl_peers.cpp offload.cpp
                          narrow_product.cpp real_matrices.cpp cliffs.cpp reading.cpp frozen.cpp peers/cpu.cpp)
target_compile_definitions(weft_bench PRIVATE WEFT_BENCH_MATRICES="${PROJECT_SOURCE_DIR}/../shared/matrices")

# The rows share most of their kernels. A build for measuring keeps them apart, as users' files would be.
if(WEFT_BUILD_TESTS AND NOT WEFT_HAS_CUDA)
  set_target_properties(weft_bench PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  set_source_files_properties(layer.cpp matrix_vector.cpp gathered_vector.cpp transposed_vector.cpp solver.cpp
                              narrow_product.cpp cliffs.cpp frozen.cpp PROPERTIES UNITY_GROUP products)
  set_source_files_properties(main.cpp sparse_product.cpp streams.cpp transposed.cpp sparse_algebra.cpp small.cpp
                              bandwidth.cpp real_matrices.cpp reading.cpp PROPERTIES UNITY_GROUP others)
endif()

# Without Kokkos, so that a CUDA build leaves the CPU's peers to the host compiler and its vector instructions.
function(weft_add_host_peer name)
  add_library(weft_bench_${name} OBJECT peers/${name}.cpp)
  target_compile_features(weft_bench_${name} PRIVATE cxx_std_20)
  target_link_libraries(weft_bench_${name} PRIVATE weft_own_settings $<TARGET_NAME_IF_EXISTS:OpenMP::OpenMP_CXX>)
  target_link_libraries(weft_bench PRIVATE weft_bench_${name})
endfunction()

target_link_libraries(weft_bench PRIVATE weft_all_backends weft::compiled)
weft_add_host_peer(loops)
target_compile_options(weft_bench_loops PRIVATE -ffast-math)

# Each peer is optional. A row without one is reported as such, and fails.
find_path(WEFT_EIGEN_INCLUDE_DIR Eigen/Sparse PATH_SUFFIXES eigen3)
if(WEFT_EIGEN_INCLUDE_DIR)
  weft_add_host_peer(eigen)
  target_sources(weft_bench_eigen PRIVATE peers/eigen_algebra.cpp)
  target_include_directories(weft_bench_eigen SYSTEM PRIVATE "${WEFT_EIGEN_INCLUDE_DIR}")
  # GCC 12 warns of its own AVX-512 intrinsics.
  target_compile_options(weft_bench_eigen PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
  target_compile_definitions(weft_bench PRIVATE WEFT_BENCH_EIGEN)
endif()

if(TARGET weft_mkl)
  target_sources(weft_bench PRIVATE peers/mkl.cpp)
  target_link_libraries(weft_bench PRIVATE weft_mkl)
  target_compile_definitions(weft_bench PRIVATE WEFT_BENCH_MKL)
endif()

find_path(WEFT_GRAPHBLAS_INCLUDE_DIR GraphBLAS.h PATH_SUFFIXES suitesparse)
find_library(WEFT_GRAPHBLAS_LIBRARY graphblas)
if(WEFT_GRAPHBLAS_INCLUDE_DIR AND WEFT_GRAPHBLAS_LIBRARY)
  weft_add_host_peer(graphblas)
  target_include_directories(weft_bench_graphblas SYSTEM PRIVATE "${WEFT_GRAPHBLAS_INCLUDE_DIR}")
  target_link_libraries(weft_bench PRIVATE "${WEFT_GRAPHBLAS_LIBRARY}")
  target_compile_definitions(weft_bench PRIVATE WEFT_BENCH_GRAPHBLAS)
endif()

find_path(WEFT_VIENNACL_INCLUDE_DIR viennacl/version.hpp HINTS ENV ViennaCL_ROOT PATH_SUFFIXES include)
if(WEFT_VIENNACL_INCLUDE_DIR AND WEFT_HAS_OPENCL AND NOT WEFT_HAS_CUDA)
  weft_add_host_peer(viennacl)
  target_include_directories(weft_bench_viennacl SYSTEM PRIVATE "${WEFT_VIENNACL_INCLUDE_DIR}")
  target_compile_definitions(weft_bench_viennacl PRIVATE VIENNACL_WITH_OPENCL CL_TARGET_OPENCL_VERSION=120)
  target_link_libraries(weft_bench_viennacl PRIVATE OpenCL::OpenCL)
  target_compile_definitions(weft_bench PRIVATE WEFT_BENCH_VIENNACL)
endif()

if(WEFT_HAS_CUDA)
  find_package(CUDAToolkit REQUIRED)
  target_sources(weft_bench PRIVATE peers/cusparse.cpp peers/cusparse_algebra.cpp peers/cusparse_formats.cpp peers/cublas.cpp)
  target_link_libraries(weft_bench PRIVATE CUDA::cusparse CUDA::cublas)
endif()

add_subdirectory(everyday)
add_subdirectory(solvers)
add_subdirectory(sweep)
if(TARGET weft::mpi)
  add_subdirectory(mpi)
endif()
if(WEFT_EIGEN_INCLUDE_DIR AND NOT WEFT_HAS_CUDA)
  add_subdirectory(compile_time)
endif()

if(WEFT_BUILD_TESTS AND WEFT_ALL_TESTS AND (WEFT_EIGEN_INCLUDE_DIR OR WEFT_HAS_CUDA))
  add_test(NAME bench.small COMMAND weft_bench --once --scale 0.01 --json bench.json)
  set_tests_properties(bench.small PROPERTIES ENVIRONMENT MKL_THREADING_LAYER=GNU)
endif()
