add_executable(emend
  command.cpp
  commands/agreement.cpp
  commands/compare.cpp
  commands/eval.cpp
  commands/explain.cpp
  commands/export.cpp
  commands/forget.cpp
  commands/init.cpp
  commands/plugin.cpp
  commands/promote.cpp
  commands/review.cpp
  commands/runs.cpp
  commands/summary.cpp
  commands/train.cpp
  commands/validate.cpp
  comparison_view.cpp
  console.cpp
  history_view.cpp
  main.cpp
  report.cpp
  run_view.cpp
  signals.cpp
  table.cpp
  workbench/assets.cpp
  workbench/entries.cpp
  workbench/history.cpp
  workbench/overview.cpp
  workbench/routes.cpp
  workbench/server.cpp)
target_link_libraries(emend PRIVATE emend::framework Boost::program_options Boost::url)
set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS EMEND_VERSION="${PROJECT_VERSION}")
set_target_properties(emend PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
add_dependencies(emend emend_plugins)

file(GLOB page_files CONFIGURE_DEPENDS workbench/page/*)
set(assets "")
function(embed_asset name file)
  embed_text(emend ${file} assets/${name}.inc)
  set(assets "${assets}{\"${name}\",\n#include \"assets/${name}.inc\"\n},\n" PARENT_SCOPE)
endfunction()
foreach(file ${page_files} workbench/openapi.json)
  cmake_path(GET file FILENAME name)
  embed_asset(${name} ${file})
endforeach()
embed_asset(report.css "${PROJECT_SOURCE_DIR}/framework/compare/page.css")
file(CONFIGURE OUTPUT assets.inc CONTENT "@assets@" @ONLY)
