# Provides Kokkos::kokkos: the project's own if it has one, else the one that Kokkos_ROOT or Kokkos_DIR names, else
# the first on CMake's search path.

# Debian 12's Kokkos is part of Trilinos, and its CMake package names an include folder that does not exist.
function(weft_import_debian_kokkos)
  find_path(WEFT_TRILINOS_INCLUDE_DIR Kokkos_Core.hpp PATH_SUFFIXES kokkos trilinos)
  find_library(WEFT_TRILINOS_KOKKOS trilinos_kokkoscore)
  if(WEFT_TRILINOS_INCLUDE_DIR MATCHES "trilinos$" AND WEFT_TRILINOS_KOKKOS)
    add_library(Kokkos::kokkos UNKNOWN IMPORTED GLOBAL)
    set_target_properties(Kokkos::kokkos PROPERTIES
      IMPORTED_LOCATION "${WEFT_TRILINOS_KOKKOS}"
      INTERFACE_INCLUDE_DIRECTORIES "${WEFT_TRILINOS_INCLUDE_DIR}")
  endif()
endfunction()

# Sets `result` to what is missing, if anything, and sets WEFT_HAS_CUDA.
function(weft_find_kokkos result)
  set(named ${Kokkos_ROOT} $ENV{Kokkos_ROOT})
  if(Kokkos_DIR)
    list(PREPEND named "${Kokkos_DIR}")
  endif()

  if(NOT TARGET Kokkos::kokkos AND NOT named)
    weft_import_debian_kokkos()
  endif()
  if(NOT TARGET Kokkos::kokkos AND named)
    # Only there: a mistyped path must not end in another Kokkos.
    find_package(Kokkos CONFIG QUIET PATHS ${named} NO_DEFAULT_PATH)
  elseif(NOT TARGET Kokkos::kokkos)
    find_package(Kokkos CONFIG QUIET)
  endif()

  set(missing "")
  if(NOT TARGET Kokkos::kokkos)
    if(named)
      list(JOIN named " or " places)
      set(missing "weft found no usable Kokkos in ${places}: set Kokkos_ROOT to where Kokkos is installed.")
    else()
      set(missing "weft needs Kokkos: install libtrilinos-kokkos-dev, or set Kokkos_ROOT to where Kokkos is installed.")
    endif()
    string(APPEND missing " ${Kokkos_NOT_FOUND_MESSAGE}\n")
  endif()

  # A Kokkos that is a subproject sets only its options.
  if("CUDA" IN_LIST Kokkos_DEVICES OR Kokkos_ENABLE_CUDA)
    set(WEFT_HAS_CUDA ON PARENT_SCOPE)
    if(Kokkos_VERSION AND Kokkos_VERSION VERSION_LESS 4.0)
      string(APPEND missing "weft needs Kokkos 4.0 or later for CUDA, and this is ${Kokkos_VERSION}: "
                            "set Kokkos_ROOT to a newer one, or to one without CUDA.\n")
    endif()
  else()
    set(WEFT_HAS_CUDA OFF PARENT_SCOPE)
  endif()
  set(${result} "${missing}" PARENT_SCOPE)

  foreach(device HIP SYCL)
    if(device IN_LIST Kokkos_DEVICES OR Kokkos_ENABLE_${device})
      message(WARNING "weft has no back end for this Kokkos's ${device}, so its default is cpu: "
                      "use backend::opencl to reach that GPU.")
    endif()
  endforeach()
endfunction()
