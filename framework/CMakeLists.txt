include(CheckSymbolExists)

find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)
find_package(simdjson REQUIRED)
pkg_check_modules(codecs REQUIRED IMPORTED_TARGET libisal libzstd libzip)

add_library(emend_framework STATIC
  base/arena.cpp
  base/draft_folder.cpp
  base/file.cpp
  base/hash.cpp
  base/keys.cpp
  base/replacement.cpp
  base/staging.cpp
  base/state.cpp
  base/wording.cpp
  compare/comparison.cpp
  compare/gate.cpp
  compare/ledger.cpp
  compare/page.cpp
  compare/page_cases.cpp
  compare/statistics.cpp
  curation/content_hash.cpp
  curation/contexts.cpp
  curation/example_maker.cpp
  curation/linker.cpp
  curation/split.cpp
  engine/converter.cpp
  engine/curator.cpp
  engine/engine.cpp
  engine/feed.cpp
  engine/recognise.cpp
  engine/recording.cpp
  engine/replayer.cpp
  engine/reviewed_items.cpp
  engine/session_index.cpp
  engine/source_input.cpp
  engine/surveys.cpp
  engine/turnstile.cpp
  engine/wrong_source.cpp
  evals/agreement.cpp
  evals/asker.cpp
  evals/cases.cpp
  evals/evaluation.cpp
  evals/evaluator.cpp
  evals/grading.cpp
  evals/reply_store.cpp
  evals/setup.cpp
  evals/totals.cpp
  evals/workers.cpp
  export/compress.cpp
  export/destination.cpp
  export/empty_export.cpp
  export/encoder.cpp
  export/exporter.cpp
  export/fingerprint.cpp
  export/output_file.cpp
  export/shared_files.cpp
  input/array_cutter.cpp
  input/block.cpp
  input/boundaries.cpp
  input/decompress.cpp
  input/input_file.cpp
  input/json_files.cpp
  input/line_cutter.cpp
  input/paths.cpp
  input/record_store.cpp
  input/records.cpp
  input/source_files.cpp
  input/stream.cpp
  input/zip.cpp
  inspect/explain.cpp
  inspect/outcomes.cpp
  inspect/summary.cpp
  json/diagnosis.cpp
  json/parser.cpp
  json/print.cpp
  json/scan.cpp
  json/spelling.cpp
  launch/child.cpp
  launch/launcher.cpp
  launch/local.cpp
  launch/process.cpp
  launch/slurm.cpp
  pipeline/document.cpp
  pipeline/options.cpp
  pipeline/outputs.cpp
  pipeline/pipeline.cpp
  pipeline/schema.cpp
  plugins/instance.cpp
  plugins/libraries.cpp
  plugins/registry.cpp
  plugins/services.cpp
  reviews/example_json.cpp
  reviews/forgotten.cpp
  reviews/new_inputs.cpp
  reviews/overlay.cpp
  reviews/review_log.cpp
  reviews/reviews.cpp
  runs/controller.cpp
  runs/freezer.cpp
  runs/job.cpp
  runs/job_identity.cpp
  runs/new_run.cpp
  runs/progress.cpp
  runs/run.cpp
  runs/sampling.cpp
  runs/training.cpp
  workbench/catalog.cpp
  workbench/edits.cpp
  workbench/search.cpp
  workbench/shelves.cpp
  workbench/workbench.cpp)
add_subdirectory(forget)
add_library(emend::framework ALIAS emend_framework)
target_include_directories(emend_framework PUBLIC "${PROJECT_SOURCE_DIR}")
target_include_directories(emend_framework SYSTEM PRIVATE "${RAPIDJSON_INCLUDE_DIR}")
target_compile_definitions(emend_framework PRIVATE BOOST_DLL_USE_STD_FS)
target_link_libraries(emend_framework
  PUBLIC emend::sdk Boost::json spdlog::spdlog Threads::Threads
  PRIVATE OpenSSL::Crypto simdjson::simdjson PkgConfig::xxhash PkgConfig::codecs ${CMAKE_DL_LIBS})

set(CMAKE_REQUIRED_LIBRARIES PkgConfig::xxhash)
check_symbol_exists(XXH3_128bits_withSeed_dispatch xxh_x86dispatch.h EMEND_XXHASH_DISPATCH)
if(EMEND_XXHASH_DISPATCH)
  set_source_files_properties(base/hash.cpp PROPERTIES COMPILE_DEFINITIONS EMEND_XXHASH_DISPATCH)
endif()

embed_text(emend_framework compare/page.css page_style.inc)

if(EMEND_SANITIZE)
  # RapidJSON's stack adds to a null pointer while it is empty.
  set_source_files_properties(pipeline/schema.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=pointer-overflow)
endif()
