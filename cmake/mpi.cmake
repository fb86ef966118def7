# MPI is optional: without it, the adapter's example and test are left out.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)

# atl_add_mpi_test(NAME TARGET) links TARGET with MPI and has CTest run it as two processes on this machine.
function(atl_add_mpi_test name target)
  target_link_libraries(${target} PRIVATE MPI::MPI_CXX)
  add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 $<TARGET_FILE:${target}>)
  # Open MPI would refuse to run as root or on one core, and would try the network.
  set(environment
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
    OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_pml=ob1 OMPI_MCA_btl=^tcp,ofi,openib,uct
    OMPI_MCA_mpi_yield_when_idle=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    # It keeps memory until the process ends.
    ASAN_OPTIONS=detect_leaks=0)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" PROCESSORS 2 TIMEOUT 300)
endfunction()
