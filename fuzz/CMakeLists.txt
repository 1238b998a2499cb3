cmake_minimum_required(VERSION 3.18...4.0)
project(secondpass_fuzz LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
set(core ${CMAKE_CURRENT_SOURCE_DIR}/../cpp)

# fuzz_target(NAME PATTERN...) builds NAME.cpp with the core's sources that match the patterns.
function(fuzz_target name)
  list(TRANSFORM ARGN PREPEND ${core}/)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_executable(${name} ${name}.cpp ${sources})
  target_include_directories(${name} PRIVATE ${core})
  target_compile_options(${name} PRIVATE -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer,address,undefined)
endfunction()

fuzz_target(lists formats/*.cpp)
fuzz_target(trees trees/reader.cpp trees/tree.cpp trees/heads.cpp text/id_table.cpp base/team.cpp)
fuzz_target(tokenizers text/*.cpp base/*.cpp)
fuzz_target(arpa scorers/*.cpp formats/scan.cpp base/team.cpp)
