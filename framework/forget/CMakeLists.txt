target_sources(emend_framework PRIVATE evaluations.cpp forget.cpp lease.cpp runs.cpp traces.cpp)
