add_library(emend_sdk INTERFACE)
add_library(emend::sdk ALIAS emend_sdk)
target_include_directories(emend_sdk INTERFACE include)
target_compile_features(emend_sdk INTERFACE cxx_std_20)

include(cmake/EmendPlugin.cmake)
