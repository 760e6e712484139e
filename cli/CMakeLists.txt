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
  table.cpp)
target_link_libraries(emend PRIVATE emend::framework Boost::program_options)
set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS EMEND_VERSION="${PROJECT_VERSION}")
set_target_properties(emend PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
add_dependencies(emend emend_plugins)
