cmake_minimum_required(VERSION 3.18...4.0)
project(secondpass LANGUAGES CXX)

option(SECONDPASS_WERROR "Treat compiler warnings as errors" OFF)
set(SECONDPASS_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)

find_package(Threads REQUIRED)

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS cpp/*.cpp)
file(GLOB binding_sources CONFIGURE_DEPENDS cpp/bindings/*.cpp)
list(REMOVE_ITEM core_sources ${binding_sources})

# A build from nothing, as pip makes, compiles each folder as one unit, so that its headers are parsed and its
# templates instantiated once. Private names must therefore differ within a folder.
if(SKBUILD)
  set(by_default ON)
endif()
option(SECONDPASS_UNITY "Compile each folder as one unit" ${by_default})
foreach(source IN LISTS core_sources binding_sources)
  get_filename_component(folder ${source} DIRECTORY)
  get_filename_component(folder ${folder} NAME)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
endforeach()

set(PYBIND11_FINDPYTHON ON)
find_package(pybind11 CONFIG REQUIRED)

# The bindings take longest, so they must not wait until last, when the other cores would be idle. Ninja starts
# with the longest chain of steps, and an object library, unlike a static one, adds no step.
pybind11_add_module(_core ${binding_sources})
add_library(core OBJECT ${core_sources})
target_include_directories(core PUBLIC cpp)
target_link_libraries(core PUBLIC Threads::Threads)

# No fused multiply-add: every instruction set must round alike, so that all give the same model.
if(MSVC)
  target_compile_options(core PUBLIC /W3 /fp:precise /utf-8 $<$<BOOL:${SECONDPASS_WERROR}>:/WX>)
else()
  target_compile_options(core PUBLIC -Wall -Wextra -Wshadow -ffp-contract=off -fno-math-errno
                                     -fno-trapping-math $<$<BOOL:${SECONDPASS_WERROR}>:-Werror>)
endif()
if(SECONDPASS_SANITIZE)
  target_compile_options(core PUBLIC -g1 -fsanitize=${SECONDPASS_SANITIZE} -fno-sanitize-recover=all)
  target_compile_options(core PRIVATE -O1)  # the bindings hold no hot loop, and are slow to optimise
  target_compile_definitions(core PUBLIC _GLIBCXX_ASSERTIONS)
  target_link_options(core PUBLIC -fsanitize=${SECONDPASS_SANITIZE})
endif()

target_link_libraries(_core PRIVATE core)
set_target_properties(core _core PROPERTIES UNITY_BUILD "${SECONDPASS_UNITY}" UNITY_BUILD_MODE GROUP)
if(NOT MSVC AND NOT SECONDPASS_SANITIZE)
  target_compile_options(_core PRIVATE -O1)  # the bindings hold no hot loop, and are slow to optimise
endif()
install(TARGETS _core LIBRARY DESTINATION secondpass)
