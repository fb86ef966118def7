# A user's project. ATL_FROM chooses how it gets the library; ATL_LOCATION is the checkout or git URL.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

if(ATL_FROM STREQUAL "subdirectory")
  add_subdirectory(${ATL_LOCATION} atl)
elseif(ATL_FROM STREQUAL "git")
  include(FetchContent)
  FetchContent_Declare(atl GIT_REPOSITORY ${ATL_LOCATION} GIT_TAG ${ATL_TAG})
  FetchContent_MakeAvailable(atl)
else()
  find_package(atl 0.1 REQUIRED)
endif()

add_executable(quickstart ../../examples/quickstart.cpp)
target_link_libraries(quickstart PRIVATE atl::atl)
