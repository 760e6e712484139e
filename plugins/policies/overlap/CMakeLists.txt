bundled_plugin(policy-dedupe dedupe.cpp groups.cpp profiler.cpp)
target_link_libraries(policy-dedupe PRIVATE PkgConfig::xxhash)
