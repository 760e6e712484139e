add_library(emend_support_sensitive STATIC
  addresses.cpp clues.cpp cues.cpp finder.cpp ips.cpp keys.cpp named_secrets.cpp numbers.cpp
  phones.cpp reading.cpp)
target_link_libraries(emend_support_sensitive PUBLIC emend_support)
