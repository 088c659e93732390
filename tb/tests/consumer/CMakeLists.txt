# Someone else's project, for install_test.cpp. It finds an installed bitexact, or fetches the one in SOURCE.
cmake_minimum_required(VERSION 3.22)
project(consumer CXX)

if(DEFINED SOURCE)
  include(FetchContent)
  FetchContent_Declare(bitexact SOURCE_DIR ${SOURCE})
  FetchContent_MakeAvailable(bitexact)
else()
  find_package(bitexact 0.1 REQUIRED)
endif()

add_executable(consumer consumer.cc)
target_link_libraries(consumer PRIVATE bitexact::golden)

enable_testing()
bitexact_add_test(NAME right DESIGN ${DESIGN} ARGS --cases 10)
bitexact_add_test(NAME wrong DESIGN ${DESIGN} ARGS --cases 10 --no-wave --set zero_point=1)
