add_library(emend_journal_lines STATIC journal_lines.cpp)
target_link_libraries(emend_journal_lines PUBLIC emend_support)

add_library(emend_transcripts STATIC
  message_reader.cpp transcript.cpp transcript_source.cpp turn_maker.cpp)
target_link_libraries(emend_transcripts PUBLIC emend_support)

bundled_plugin(source-command command.cpp)
bundled_plugin(source-journal journal.cpp)
foreach(name command journal)
  target_link_libraries(source-${name} PRIVATE emend_journal_lines)
endforeach()

bundled_plugin(source-messages messages.cpp)
bundled_plugin(source-sharegpt sharegpt.cpp sharegpt_values.cpp)
foreach(name messages sharegpt)
  target_link_libraries(source-${name} PRIVATE emend_transcripts)
endforeach()
