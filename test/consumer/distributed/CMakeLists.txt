# weft::mpi in a project that does not look for MPI itself. It fetches weft from WEFT_URL if that is given.
cmake_minimum_required(VERSION 3.22)
project(distributed CXX)

if(WEFT_URL)
  include(FetchContent)
  FetchContent_Declare(weft GIT_REPOSITORY "${WEFT_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(weft)
else()
  find_package(weft 0.2 REQUIRED)
endif()

add_executable(my_program main.cpp)
target_link_libraries(my_program PRIVATE weft::mpi)
