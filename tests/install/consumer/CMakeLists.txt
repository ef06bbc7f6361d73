cmake_minimum_required(VERSION 3.21)
project(consumer C)

find_package(lusine 0.1 REQUIRED)

add_executable(with_shared main.c)
target_link_libraries(with_shared PRIVATE lusine::lusine)

add_executable(with_static main.c)
target_link_libraries(with_static PRIVATE lusine::static)
