# The tuned libraries for dense products. Each that is found becomes a target, which defines its WEFT_WITH_ macro.

if(NOT WEFT_WITH_BLAS)
  return()
endif()

function(weft_add_blas name)
  cmake_parse_arguments(PARSE_ARGV 1 blas "" "" "INCLUDE;LINK")
  string(TOUPPER ${name} macro)
  add_library(weft_${name} INTERFACE)
  target_include_directories(weft_${name} SYSTEM INTERFACE ${blas_INCLUDE})
  target_link_libraries(weft_${name} INTERFACE ${blas_LINK})
  target_compile_definitions(weft_${name} INTERFACE WEFT_WITH_${macro})
  message(STATUS "weft: dense products use ${blas_LINK}")
endfunction()

# Not plain libblas: the reference implementation is slower than weft's own kernel.
find_library(WEFT_CBLAS_LIBRARY NAMES openblas flexiblas)
find_path(WEFT_CBLAS_INCLUDE_DIR cblas.h PATH_SUFFIXES openblas flexiblas)
if(WEFT_CBLAS_LIBRARY AND WEFT_CBLAS_INCLUDE_DIR)
  weft_add_blas(cblas INCLUDE "${WEFT_CBLAS_INCLUDE_DIR}" LINK "${WEFT_CBLAS_LIBRARY}")
endif()

if(WEFT_HAS_CUDA)
  find_package(CUDAToolkit QUIET)
  if(TARGET CUDA::cublas)
    weft_add_blas(cublas LINK CUDA::cublas)
  endif()
endif()

if(WEFT_HAS_OPENCL)
  find_library(WEFT_CLBLAST_LIBRARY clblast)
  find_path(WEFT_CLBLAST_INCLUDE_DIR clblast.h)
  if(WEFT_CLBLAST_LIBRARY AND WEFT_CLBLAST_INCLUDE_DIR)
    weft_add_blas(clblast INCLUDE "${WEFT_CLBLAST_INCLUDE_DIR}" LINK "${WEFT_CLBLAST_LIBRARY}")
  endif()
endif()
