# The libraries that weft uses where it finds them.

# Links one, defines its WEFT_WITH_ macro, and adds its name to the caller's list `linked`.
function(weft_link_optional target name library)
  target_link_libraries(${target} INTERFACE "${library}")
  target_include_directories(${target} SYSTEM INTERFACE ${ARGN})
  target_compile_definitions(${target} INTERFACE WEFT_WITH_${name})
  set(linked ${linked} ${name} PARENT_SCOPE)
endfunction()

# `opencl` is empty where there is no such target. Sets `result` to the names of the libraries.
function(weft_link_optional_libraries core opencl result)
  set(linked "")

  find_package(OpenMP QUIET COMPONENTS CXX)
  if(TARGET OpenMP::OpenMP_CXX)
    target_link_libraries(${core} INTERFACE OpenMP::OpenMP_CXX)
    list(APPEND linked OpenMP)
  elseif(NOT weft_FIND_QUIETLY)
    message(STATUS "weft: no OpenMP, so cpu has only the threads that Kokkos has. Clang needs libomp-dev.")
  endif()

  if(WEFT_WITH_ZLIB)
    find_package(ZLIB QUIET)
    if(TARGET ZLIB::ZLIB)
      weft_link_optional(${core} ZLIB ZLIB::ZLIB)
    endif()
  endif()

  if(WEFT_WITH_BLAS)
    # Not plain libblas: the reference implementation is slower than weft's own kernel.
    # Fedora's openblas has no threads, and its openblaso has OpenMP's.
    find_library(WEFT_CBLAS_LIBRARY NAMES openblaso openblas flexiblas NAMES_PER_DIR)
    if(WEFT_CBLAS_LIBRARY)
      weft_link_optional(${core} CBLAS "${WEFT_CBLAS_LIBRARY}")
    endif()
  endif()

  # After the CBLAS, whose symbols MKL has too.
  if(WEFT_WITH_MKL)
    weft_link_optional(${core} MKL weft_mkl)
  endif()

  if(WEFT_WITH_BLAS AND WEFT_HAS_CUDA)
    find_package(CUDAToolkit QUIET)
    if(TARGET CUDA::cublas)
      weft_link_optional(${core} CUBLAS CUDA::cublas)
      weft_link_optional(${core} CUBLASLT CUDA::cublasLt)
    endif()
  endif()

  if(WEFT_WITH_BLAS AND opencl)
    find_library(WEFT_CLBLAST_LIBRARY clblast)
    find_path(WEFT_CLBLAST_INCLUDE_DIR clblast.h)
    if(WEFT_CLBLAST_LIBRARY AND WEFT_CLBLAST_INCLUDE_DIR)
      weft_link_optional(${opencl} CLBLAST "${WEFT_CLBLAST_LIBRARY}" "${WEFT_CLBLAST_INCLUDE_DIR}")
    endif()
  endif()

  set(${result} "${linked}" PARENT_SCOPE)
endfunction()
