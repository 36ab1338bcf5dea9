# Makes weft::weft, weft::compiled, weft::opencl and weft::mpi. This folder is installed as it is, so that weft's own
# build, add_subdirectory and find_package all find the dependencies in the same way.

set(WEFT_WITH_OPENCL AUTO CACHE STRING "Provide weft::opencl: ON, OFF, or AUTO for where OpenCL is found")
set(WEFT_WITH_MPI AUTO CACHE STRING "Provide weft::mpi: ON, OFF, or AUTO for where MPI is found")
option(WEFT_WITH_BLAS "Give dense products to a tuned CBLAS, cuBLAS and CLBlast, where each is found" ON)
option(WEFT_WITH_MKL "Give MKL the bare sparse products on the host that it does faster" OFF)
option(WEFT_WITH_ZLIB "Read and write compressed files, where zlib is found" ON)

include("${CMAKE_CURRENT_LIST_DIR}/Compiler.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Dependencies.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Kokkos.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Mkl.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Mpi.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/OptionalLibraries.cmake")

# Makes weft::NAME, and sets `result` to the name under which it can be changed. Users get an imported target:
# its headers are system headers, and their own exported targets may link it.
function(weft_add_target kind name result)
  set(target weft::${name})
  if(kind STREQUAL "OWN")
    set(target weft_${name})
    add_library(${target} INTERFACE)
    add_library(weft::${name} ALIAS ${target})
  elseif(kind STREQUAL "GLOBAL")
    add_library(${target} INTERFACE IMPORTED GLOBAL)
  else()
    add_library(${target} INTERFACE IMPORTED)
  endif()
  set(${result} ${target} PARENT_SCOPE)
endfunction()

# The library is built only if something links it, with the flags of the folder that first asks for weft.
function(weft_add_compiled_target kind)
  if(NOT TARGET weft_compiled_code)
    set(folder "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/compiled")
    add_library(weft_compiled_code STATIC EXCLUDE_FROM_ALL "${folder}/runtime.cpp" "${folder}/sparse.cpp")
    target_compile_definitions(weft_compiled_code PRIVATE WEFT_COMPILED)
    target_link_libraries(weft_compiled_code PRIVATE weft::weft)
    set_target_properties(weft_compiled_code PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF)
    if(NOT kind STREQUAL "OWN")
      # Tools that check every file of a compile database would otherwise check weft's.
      set_target_properties(weft_compiled_code PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    endif()
  endif()
  weft_add_target(${kind} compiled compiled)
  target_compile_definitions(${compiled} INTERFACE WEFT_COMPILED)
  target_link_libraries(${compiled} INTERFACE weft_compiled_code weft::weft)
endfunction()

# `kind` is OWN for weft's own build, GLOBAL for a subproject and LOCAL for a package. Sets `problems_result` to a
# sentence for each missing dependency, and makes no target if there is one. Sets WEFT_HAS_CUDA, WEFT_HAS_OPENCL,
# WEFT_HAS_MPI and WEFT_HAS_ZLIB; every other variable of the search ends with the function.
function(weft_add_targets kind include_folder problems_result)
  set(${problems_result} "" PARENT_SCOPE)
  if(TARGET weft::weft)
    return()
  endif()

  weft_check_compiler(problems)
  if(NOT problems)
    weft_find_dependencies(problems)
  endif()
  if(problems)
    set(${problems_result} "${problems}" PARENT_SCOPE)
    return()
  endif()

  weft_add_target(${kind} weft core)
  target_compile_features(${core} INTERFACE cxx_std_20)
  target_include_directories(${core} INTERFACE "${include_folder}")
  target_include_directories(${core} SYSTEM INTERFACE "${WEFT_HANA_INCLUDE_DIR}")
  target_link_libraries(${core} INTERFACE Kokkos::kokkos Threads::Threads)

  set(opencl "")
  if(WEFT_HAS_OPENCL)
    weft_add_target(${kind} opencl opencl)
    target_include_directories(${opencl} SYSTEM INTERFACE "${WEFT_OPENCL_HPP_INCLUDE_DIR}")
    target_link_libraries(${opencl} INTERFACE weft::weft OpenCL::OpenCL)
  endif()

  weft_link_optional_libraries(${core} "${opencl}" libraries)
  weft_add_compiled_target(${kind})
  weft_add_mpi_target(${kind})
  if(NOT weft_FIND_QUIETLY)
    list(JOIN libraries ", " names)
    message(STATUS "weft: cpu ON, cuda ${WEFT_HAS_CUDA}, opencl ${WEFT_HAS_OPENCL}, mpi ${WEFT_HAS_MPI}; "
                   "optional libraries: [${names}]")
  endif()

  set(WEFT_HAS_ZLIB OFF)
  if("ZLIB" IN_LIST libraries)
    set(WEFT_HAS_ZLIB ON)
  endif()
  foreach(fact WEFT_HAS_CUDA WEFT_HAS_OPENCL WEFT_HAS_MPI WEFT_HAS_ZLIB)
    set(${fact} ${${fact}} PARENT_SCOPE)
  endforeach()
endfunction()
