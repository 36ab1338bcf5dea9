# What weft cannot do without, and what the user has insisted on. Nothing here stops CMake, since a project may
# look for weft without requiring it.

function(weft_describe_missing_opencl result)
  string(CONCAT sentence "weft::opencl needs the OpenCL ICD loader and CL/opencl.hpp: "
                         "install ocl-icd-opencl-dev and opencl-clhpp-headers.")
  set(${result} "${sentence}" PARENT_SCOPE)
endfunction()

# Sets `result` to a line for each thing that is missing, and sets WEFT_HAS_CUDA and WEFT_HAS_OPENCL.
function(weft_find_dependencies result)
  set(missing "")

  find_package(Threads QUIET)
  if(NOT Threads_FOUND)
    string(APPEND missing "weft needs a threads library, and CMake found none for this compiler.\n")
  endif()

  find_path(WEFT_HANA_INCLUDE_DIR boost/hana.hpp
            HINTS ${Boost_INCLUDE_DIRS} ${Boost_ROOT} ${BOOST_ROOT} ENV Boost_ROOT ENV BOOST_ROOT PATH_SUFFIXES include)
  if(NOT WEFT_HANA_INCLUDE_DIR)
    string(APPEND missing "weft needs Boost.Hana: install libboost-dev, or set Boost_ROOT.\n")
  endif()

  weft_find_kokkos(missing_kokkos)
  string(APPEND missing "${missing_kokkos}")
  set(WEFT_HAS_CUDA ${WEFT_HAS_CUDA} PARENT_SCOPE)

  set(WEFT_HAS_OPENCL OFF PARENT_SCOPE)
  if(WEFT_WITH_OPENCL)
    find_package(OpenCL QUIET)
    find_path(WEFT_OPENCL_HPP_INCLUDE_DIR CL/opencl.hpp HINTS ${OpenCL_INCLUDE_DIRS})
    string(TOUPPER "${WEFT_WITH_OPENCL}" wish)
    if(OpenCL_FOUND AND WEFT_OPENCL_HPP_INCLUDE_DIR)
      set(WEFT_HAS_OPENCL ON PARENT_SCOPE)
    elseif(NOT wish STREQUAL "AUTO")
      weft_describe_missing_opencl(missing_opencl)
      string(APPEND missing "${missing_opencl}\n")
    endif()
  endif()

  string(TOUPPER "${WEFT_WITH_MPI}" wish)
  if(WEFT_WITH_MPI AND NOT wish STREQUAL "AUTO" AND NOT TARGET MPI::MPI_CXX)
    find_package(MPI QUIET COMPONENTS CXX)
    if(NOT TARGET MPI::MPI_CXX)
      weft_describe_missing_mpi(missing_mpi)
      string(APPEND missing "${missing_mpi}\n")
    endif()
  endif()

  if(WEFT_WITH_MKL)
    weft_find_mkl()
    if(NOT TARGET weft_mkl)
      string(APPEND missing "WEFT_WITH_MKL needs mkl_spblas.h and libmkl_rt: set MKLROOT to an installation of MKL.\n")
    endif()
  endif()

  set(${result} "${missing}" PARENT_SCOPE)
endfunction()
