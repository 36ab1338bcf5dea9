cmake_minimum_required(VERSION 3.22)
project(my_project CXX)

find_package(weft 0.2 REQUIRED)

add_executable(my_program main.cpp)
target_link_libraries(my_program PRIVATE weft::weft)
