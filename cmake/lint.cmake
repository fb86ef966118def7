# The target `tidy` runs clang-tidy over every source file. Nearly all of its time goes into the headers, so the
# sources are joined into a few translation units that parse each header once.
find_program(ATL_CLANG_TIDY NAMES clang-tidy-19 clang-tidy REQUIRED)

# Gives `unit` the include paths and definitions of every program under `directory`.
function(atl_inherit_flags unit directory)
  get_property(targets DIRECTORY ${directory} PROPERTY BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(type MATCHES "EXECUTABLE|STATIC_LIBRARY|OBJECT_LIBRARY")
      target_include_directories(${unit} PRIVATE $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
      target_compile_definitions(${unit} PRIVATE $<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>)
    endif()
  endforeach()
  get_property(children DIRECTORY ${directory} PROPERTY SUBDIRECTORIES)
  foreach(child IN LISTS children)
    atl_inherit_flags(${unit} ${child})
  endforeach()
endfunction()

# atl_tidy_unit(NAME SOURCE...) adds the target tidy-NAME.
function(atl_tidy_unit name)
  set(joined "")
  foreach(source IN LISTS ARGN)
    atl_joinable(${source} text)
    string(APPEND joined "${text}")
  endforeach()
  set(unit ${PROJECT_BINARY_DIR}/tidy/${name}.cpp)
  file(WRITE ${unit} "${joined}")
  target_sources(atl-tidy-units PRIVATE ${unit})
  # The flags are those of the build's compiler, which need not be clang. A renamed `main` may lack a return.
  set(quiet error unknown-warning-option deprecated-declarations return-type)
  list(TRANSFORM quiet PREPEND --extra-arg=-Wno-)
  add_custom_target(tidy-${name} VERBATIM
    COMMAND ${ATL_CLANG_TIDY} --quiet -p ${PROJECT_BINARY_DIR} --config-file=${PROJECT_SOURCE_DIR}/.clang-tidy
            ${quiet} ${unit})
  add_dependencies(tidy tidy-${name})
endfunction()

add_custom_target(tidy)
# Never built: it puts the units and their flags into compile_commands.json.
add_library(atl-tidy-units OBJECT EXCLUDE_FROM_ALL)
set_target_properties(atl-tidy-units PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS ON)
target_link_libraries(atl-tidy-units PRIVATE atl-own atl-rdkit)
foreach(directory cli examples tests bench)
  atl_inherit_flags(atl-tidy-units ${PROJECT_SOURCE_DIR}/${directory})
endforeach()

file(GLOB_RECURSE command_sources cli/*.cpp)
file(GLOB_RECURSE other_sources bench/*.cpp examples/*.cpp tests/*.cpp)
# The first must not compile, and the second configures Catch2 before including it.
list(FILTER other_sources EXCLUDE REGEX "_fail[^/]*\\.cpp$|/tests/main\\.cpp$")
atl_tidy_unit(command ${command_sources})
atl_tidy_unit(programs ${other_sources})
atl_tidy_unit(test-main ${PROJECT_SOURCE_DIR}/tests/main.cpp)
