find_package(LibArchive REQUIRED)

bundled_plugin(trainer-command command.cpp)

# The schema is a file of its own because the driver's tests read it too.
file(READ trl/options.json trl_options)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS trl/options.json)
file(CONFIGURE OUTPUT trl_options.inc CONTENT "R\"json(@trl_options@)json\"\n" @ONLY)
bundled_plugin(trainer-trl trl/trl.cpp)
target_include_directories(trainer-trl PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(trainer-trl PRIVATE emend_support_python)

add_library(emend_hosted STATIC hosted/hosted_trainer.cpp hosted/row_checks.cpp)
target_link_libraries(emend_hosted PUBLIC emend_support_http)

bundled_plugin(trainer-openai hosted/openai.cpp)
target_link_libraries(trainer-openai PRIVATE emend_hosted)

bundled_plugin(trainer-together hosted/together.cpp hosted/unpack.cpp)
target_link_libraries(trainer-together PRIVATE emend_hosted LibArchive::LibArchive)
