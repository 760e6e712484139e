bundled_plugin(target-command command.cpp)

bundled_plugin(target-local local.cpp)
target_link_libraries(target-local PRIVATE emend_support_python)

add_library(emend_http_target STATIC http_target.cpp)
target_link_libraries(emend_http_target PUBLIC emend_support_http)

foreach(name anthropic openai)
  bundled_plugin(target-${name} ${name}.cpp)
  target_link_libraries(target-${name} PRIVATE emend_http_target)
endforeach()
