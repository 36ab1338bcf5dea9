# scripts/test-packaging builds test/consumer outside the tree. This target puts its sources into the compile
# database, for clang-tidy and editors.

file(GLOB_RECURSE consumer_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/test/consumer/*.cpp")
if(NOT WEFT_HAS_MPI)
  list(FILTER consumer_sources EXCLUDE REGEX "/distributed/[^/]*$")
endif()
if(WEFT_HAS_OPENCL AND consumer_sources)
  add_library(weft_consumer_sources OBJECT EXCLUDE_FROM_ALL ${consumer_sources})
  target_link_libraries(weft_consumer_sources PRIVATE weft_all_backends $<TARGET_NAME_IF_EXISTS:weft::mpi>)
endif()
