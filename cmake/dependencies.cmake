set(atl_least_eigen 3.4)
set(atl_least_boost 1.74)
# Eigen 3.4 and 5.x reject each other's version ranges, so the version is checked afterwards.
find_package(Eigen3 REQUIRED NO_MODULE)
if(Eigen3_VERSION VERSION_LESS ${atl_least_eigen})
  message(FATAL_ERROR "atl needs Eigen ${atl_least_eigen} or later, found ${Eigen3_VERSION}")
endif()
find_package(Boost ${atl_least_boost} REQUIRED CONFIG)
find_package(Threads REQUIRED)
