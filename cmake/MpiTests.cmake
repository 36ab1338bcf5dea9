# Tests that start MPI.

# Several processes take turns on few cores, perhaps as root in a container. Open MPI 4 and 5 name these differently,
# and other MPIs need none of them.
set(weft_mpi_test_environment
    OMP_NUM_THREADS=1 OMP_PROC_BIND=false OPENBLAS_NUM_THREADS=1
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_hwloc_default_binding_policy=none
    OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
    OMPI_MCA_btl_vader_single_copy_mechanism=none
    LSAN_OPTIONS=detect_leaks=0)  # MPI frees little at its end

# One process needs none.
function(weft_mpi_launcher result processes)
  set(${result} "" PARENT_SCOPE)
  if(processes GREATER 1)
    set(${result} "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG} ${processes} ${MPIEXEC_PREFLAGS} PARENT_SCOPE)
  endif()
endfunction()

# Jobs that start together race for Open MPI's session folder.
function(weft_set_up_mpi_test name processes environment)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${weft_mpi_test_environment};${environment}"
                       PROCESSORS ${processes} RESOURCE_LOCK mpi TIMEOUT 300 FAIL_REGULAR_EXPRESSION "No tests ran")
  if(processes GREATER 1 AND NOT MPIEXEC_EXECUTABLE)
    set_tests_properties(${name} PROPERTIES DISABLED ON)
  endif()
endfunction()

# Adds NAME.on_N for each number of PROCESSES, which are 1, 2, 3 and 5 unless they are given.
function(weft_add_mpi_tests name program)
  cmake_parse_arguments(PARSE_ARGV 2 given "" "" "PROCESSES;ARGUMENTS;ENVIRONMENT")
  if(NOT given_PROCESSES)
    set(given_PROCESSES 1 2 3 5)
  endif()
  foreach(processes IN LISTS given_PROCESSES)
    weft_mpi_launcher(launcher ${processes})
    add_test(NAME ${name}.on_${processes} COMMAND ${launcher} $<TARGET_FILE:${program}> ${given_ARGUMENTS})
    weft_set_up_mpi_test(${name}.on_${processes} ${processes} "${given_ENVIRONMENT}")
  endforeach()
endfunction()
