# Eigen 3.4 and 5.x reject each other's version ranges, so the version is checked afterwards.
find_package(Eigen3 REQUIRED NO_MODULE)
if(Eigen3_VERSION VERSION_LESS 3.4)
  message(FATAL_ERROR "atl needs Eigen 3.4 or later, found ${Eigen3_VERSION}")
endif()
find_package(Boost 1.74 REQUIRED CONFIG)
find_package(Threads REQUIRED)
