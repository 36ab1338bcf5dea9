# weft::compiled in a program, and in a shared library that is exported. It fetches weft from WEFT_URL if that is
# given, else finds it with COMPONENTS. EXPORTED names the export of an earlier build, for a program to import.
cmake_minimum_required(VERSION 3.22)
project(compiled CXX)

if(WEFT_URL)
  include(FetchContent)
  FetchContent_Declare(weft GIT_REPOSITORY "${WEFT_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(weft)
elseif(COMPONENTS)
  find_package(weft 0.2 REQUIRED COMPONENTS ${COMPONENTS})
else()
  find_package(weft 0.2 REQUIRED)
endif()

add_executable(my_program ../main.cpp)
target_link_libraries(my_program PRIVATE weft::compiled)

add_library(products SHARED ../strict/library/products.cpp)
target_link_libraries(products PUBLIC weft::compiled)
target_link_options(products PRIVATE LINKER:--no-undefined)
install(TARGETS products EXPORT products DESTINATION lib)
install(EXPORT products NAMESPACE exported:: DESTINATION lib)

if(EXPORTED)
  include("${EXPORTED}")
  add_executable(importer ../strict/main.cpp)
  target_link_libraries(importer PRIVATE exported::products weft::opencl)
endif()
