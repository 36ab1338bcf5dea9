# Intel's MKL, where it is found, as the target weft_mkl. The library uses it only with WEFT_WITH_MKL.

find_path(WEFT_MKL_INCLUDE_DIR mkl_spblas.h HINTS ENV MKLROOT PATH_SUFFIXES include mkl)
find_library(WEFT_MKL_LIBRARY NAMES mkl_rt libmkl_rt.so.3 libmkl_rt.so.2 HINTS ENV MKLROOT PATH_SUFFIXES lib)
if(WEFT_MKL_INCLUDE_DIR AND WEFT_MKL_LIBRARY)
  add_library(weft_mkl INTERFACE)
  target_include_directories(weft_mkl SYSTEM INTERFACE "${WEFT_MKL_INCLUDE_DIR}")
  target_link_libraries(weft_mkl INTERFACE "${WEFT_MKL_LIBRARY}")
elseif(WEFT_WITH_MKL)
  message(FATAL_ERROR "WEFT_WITH_MKL needs mkl_spblas.h and libmkl_rt: set MKLROOT to an installation of MKL.")
endif()
