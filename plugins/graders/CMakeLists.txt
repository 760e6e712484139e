pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)

foreach(name command contains exact_match json_schema judge length regex similarity tool_call)
  bundled_plugin(grader-${name} ${name}.cpp)
endforeach()
target_link_libraries(grader-contains PRIVATE PkgConfig::re2)
target_link_libraries(grader-regex PRIVATE PkgConfig::re2)
target_include_directories(grader-json_schema SYSTEM PRIVATE "${RAPIDJSON_INCLUDE_DIR}")
