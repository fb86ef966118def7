# Debian ships no CMake config for RDKit, so its headers and libraries are found by name.
# Each requested component, such as SmilesParse, becomes the target RDKit::<component>.
# It must match the Boost in use, so in a conda environment the copy beside that comes first.
get_target_property(boost_headers Boost::headers INTERFACE_INCLUDE_DIRECTORIES)
find_path(RDKit_INCLUDE_DIR GraphMol/ROMol.h HINTS ${boost_headers} PATH_SUFFIXES rdkit)
foreach(component IN LISTS RDKit_FIND_COMPONENTS)
  find_library(RDKit_${component}_LIBRARY RDKit${component} HINTS ${RDKit_INCLUDE_DIR}/../../lib)
  if(RDKit_INCLUDE_DIR AND RDKit_${component}_LIBRARY)
    set(RDKit_${component}_FOUND TRUE)
    if(NOT TARGET RDKit::${component})
      add_library(RDKit::${component} UNKNOWN IMPORTED GLOBAL)
      set_target_properties(RDKit::${component} PROPERTIES
        IMPORTED_LOCATION ${RDKit_${component}_LIBRARY}
        INTERFACE_INCLUDE_DIRECTORIES ${RDKit_INCLUDE_DIR})
    endif()
  endif()
endforeach()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(RDKit REQUIRED_VARS RDKit_INCLUDE_DIR HANDLE_COMPONENTS)
