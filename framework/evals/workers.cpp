#include "framework/evals/workers.hpp"

#include <sys/resource.h>

#include <algorithm>

#include "framework/engine/turnstile.hpp"

namespace emend::host {
namespace {

/// A worker that starts a program has four pipes open. The usual limit is 1,024 files.
void allow_files_for(std::size_t workers) {
  const rlim_t needed = 8 * workers + 256;
  rlimit files{};
  if (::getrlimit(RLIMIT_NOFILE, &files) != 0 || files.rlim_cur >= needed) return;
  files.rlim_cur = std::min(needed, files.rlim_max);
  ::setrlimit(RLIMIT_NOFILE, &files);
}

}  // namespace

void CaseFile::share_out(const Participant& participant, const std::string& what,
                         const std::function<Work()>& make_work) const {
  StopFlag stop(options->reading.stop);
  CaseReader reader(*pipeline, path, repeats, stop);
  std::mutex reporting;
  std::uint64_t done = 0;
  if (options->on_progress) options->on_progress(what, 0, count * repeats);
  const std::size_t threads =
      std::min(participant.concurrency, (count * repeats - 1) / participant.batch_size + 1);
  allow_files_for(threads);
  Turnstile(0, stop).run(threads, [&](std::size_t) {
    emend_call call;
    call.stop = &stop;
    const Work work = make_work();
    for (CaseReader::Attempts attempts;
         !(attempts = reader.next(participant.batch_size)).list.empty(); call.clear()) {
      stop.throw_if_requested();
      work(attempts.list, call);
      const std::lock_guard alone(reporting);
      if (options->on_progress)
        options->on_progress(what, done += attempts.list.size(), count * repeats);
    }
  });
}

}  // namespace emend::host
