# Each case in misuse.cpp must fail to compile, and its first error must hold the sentence beside it.
add_library(misuse_none OBJECT misuse.cpp)
target_link_libraries(misuse_none PRIVATE weft::compiled)
target_precompile_headers(misuse_none PRIVATE <weft/weft.hpp>)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS misuse.cpp)
file(STRINGS misuse.cpp cases REGEX "^#(el)?if defined")
foreach(line IN LISTS cases)
  string(REGEX MATCH "defined\\(([a-z_]+)\\) +// (.*)" _ "${line}")
  add_library(misuse_${CMAKE_MATCH_1} OBJECT EXCLUDE_FROM_ALL misuse.cpp)
  target_link_libraries(misuse_${CMAKE_MATCH_1} PRIVATE weft::compiled)
  target_precompile_headers(misuse_${CMAKE_MATCH_1} REUSE_FROM misuse_none)
  target_compile_definitions(misuse_${CMAKE_MATCH_1} PRIVATE ${CMAKE_MATCH_1})
  target_compile_options(misuse_${CMAKE_MATCH_1} PRIVATE -Wfatal-errors)
  add_test(NAME misuse.${CMAKE_MATCH_1}
           COMMAND "${CMAKE_COMMAND}" --build "${CMAKE_BINARY_DIR}" --target misuse_${CMAKE_MATCH_1})
  set_tests_properties(misuse.${CMAKE_MATCH_1} PROPERTIES
                       PASS_REGULAR_EXPRESSION "error: [^\n]*${CMAKE_MATCH_2}" RESOURCE_LOCK build_folder)
endforeach()

if(WEFT_HAS_MPI)
  weft_add_misuse_test(misuse.distributed distributed.cpp weft::mpi -DNOTHING_ELSE=ON)
endif()
