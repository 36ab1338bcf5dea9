file(GLOB mpi_tests CONFIGURE_DEPENDS *.cpp)

# FILES, and any options of weft_add_mpi_tests.
function(weft_add_mpi_suite backend)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" FILES)
  weft_add_test_program(mpi_${backend} ${backend} ${given_FILES})
  target_link_libraries(test_mpi_${backend} PRIVATE weft::mpi)
  target_compile_options(test_mpi_${backend} PRIVATE -O0)
  foreach(source IN LISTS given_FILES)
    get_filename_component(file ${source} NAME_WE)
    # A process that fails leaves at once, since the others may be waiting for it. That ends the job.
    weft_add_mpi_tests(mpi.${backend}.${file} test_mpi_${backend} ${given_UNPARSED_ARGUMENTS}
                       ARGUMENTS --abort --filenames-as-tags --warn NoAssertions "[#${file}]~[.]")
  endforeach()
endfunction()

weft_add_mpi_suite(cpu FILES ${mpi_tests})
if(WEFT_HAS_CUDA)
  weft_add_mpi_suite(cuda FILES ${mpi_tests})
endif()
if(WEFT_HAS_OPENCL AND WEFT_ALL_TESTS)
  list(FILTER mpi_tests INCLUDE REGEX "/(arrays|devices)[.]cpp$")
  weft_add_mpi_suite(opencl PROCESSES 2
                     ENVIRONMENT WEFT_OPENCL_CPU_OFFLOAD=0 "POCL_DEVICES=pthread pthread" POCL_WORK_GROUP_METHOD=loops
                                 POCL_EXTRA_BUILD_FLAGS=-cl-opt-disable
                     FILES ${mpi_tests})
endif()

weft_add_mpi_tests(mpi.threads test_mpi_cpu PROCESSES 1 2 ARGUMENTS --abort "[default_threads]")
set_tests_properties(mpi.threads.on_1 mpi.threads.on_2 PROPERTIES ENVIRONMENT_MODIFICATION OMP_NUM_THREADS=unset:)

weft_add_mpi_tests(mpi.lone_failure test_mpi_cpu PROCESSES 3 ARGUMENTS --abort "[lone_failure]")
set_tests_properties(mpi.lone_failure.on_3 PROPERTIES PASS_REGULAR_EXPRESSION "FAILED")
