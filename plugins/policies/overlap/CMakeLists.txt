bundled_plugin(policy-dedupe dedupe.cpp groups.cpp profiler.cpp)
target_link_libraries(policy-dedupe PRIVATE Boost::headers PkgConfig::xxhash)

bundled_plugin(policy-decontaminate case_index.cpp decontaminate.cpp)
target_link_libraries(policy-decontaminate PRIVATE Boost::headers PkgConfig::xxhash)
