// Loaded with LD_PRELOAD, it numbers the calls that change a file, and makes one go wrong.
//
//   FAULT_LOG  A file that gets the name of each such call, one a line.
//   FAULT_AT   The call's number, from 1.
//   FAULT      kill   The process dies there, in the middle if it is a write.
//              fail   That call alone fails. A write gets all but its last byte through.
//              full   From there on the disk is full.
//              pause  The process stops there until it gets SIGCONT.
//   FAULT_READS  If set, calls of pread are numbered instead.
#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(function) (__extension__(__typeof__(function)*) dlsym(RTLD_NEXT, #function))

static const char* fault = "";
static long fault_at;
static bool counts_reads;
static int log_file = -1;
static atomic_long calls;

__attribute__((constructor)) static void read_settings(void) {
  const char* kind = getenv("FAULT");
  const char* at = getenv("FAULT_AT");
  const char* log = getenv("FAULT_LOG");
  if (kind != NULL) fault = kind;
  if (at != NULL) fault_at = strtol(at, NULL, 10);
  if (log != NULL) log_file = REAL(open)(log, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
  counts_reads = getenv("FAULT_READS") != NULL;
  unsetenv("LD_PRELOAD");  // The program's children are spared.
}

static bool is(const char* kind) { return strcmp(fault, kind) == 0; }

static long count(const char* name) {
  if (counts_reads != (strcmp(name, "pread") == 0)) return 0;
  if (log_file >= 0) (void)dprintf(log_file, "%s\n", name);
  return ++calls;
}

/// True if the call is to fail, with `errno` set.
static bool strikes(long call, bool needs_space) {
  if (call == 0 || fault_at == 0 || call < fault_at) return false;
  if (call == fault_at && is("kill")) (void)raise(SIGKILL);
  if (call == fault_at && is("pause")) (void)raise(SIGSTOP);
  if (is("full") ? !needs_space : !(is("fail") && call == fault_at)) return false;
  errno = is("full") ? ENOSPC : EIO;
  return true;
}

// NOLINTBEGIN(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)
#define WRAP(function, needs_space, parameters, arguments)                         \
  int function parameters {                                                        \
    return strikes(count(#function), needs_space) ? -1 : REAL(function) arguments; \
  }

WRAP(mkdir, true, (const char* path, mode_t mode), (path, mode))
WRAP(mkostemp, true, (char* pattern, int flags), (pattern, flags))
WRAP(link, true, (const char* from, const char* to), (from, to))
WRAP(rename, true, (const char* from, const char* to), (from, to))
WRAP(renameat2, true, (int a, const char* from, int b, const char* to, unsigned flags),
     (a, from, b, to, flags))
WRAP(unlink, false, (const char* path), (path))
WRAP(unlinkat, false, (int folder, const char* path, int flags), (folder, path, flags))
WRAP(remove, false, (const char* path), (path))
WRAP(rmdir, false, (const char* path), (path))
WRAP(ftruncate, false, (int file, off_t size), (file, size))
WRAP(fchmodat, false, (int folder, const char* path, mode_t mode, int flags),
     (folder, path, mode, flags))

// No test cuts the power, so these need not wait for the disk.
int fsync(int file) { return strikes(count("fsync"), true) || file < 0 ? -1 : 0; }
int fdatasync(int file) { return strikes(count("fdatasync"), true) || file < 0 ? -1 : 0; }

int open(const char* path, int flags, ...) {
  const bool is_unnamed = (flags & O_TMPFILE) == O_TMPFILE;
  const bool may_create = (flags & O_CREAT) != 0;
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = may_create || is_unnamed ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  const bool creates = is_unnamed || (may_create && access(path, F_OK) != 0);
  return creates && strikes(count("create"), true) ? -1 : REAL(open)(path, flags, mode);
}

ssize_t pwrite(int file, const void* bytes, size_t size, off_t offset) {
  const long call = count("pwrite");
  if (call == fault_at && call > 0 && !is("pause"))
    (void)REAL(pwrite)(file, bytes, is("fail") ? size - 1 : size / 2, offset);
  return strikes(call, true) ? -1 : REAL(pwrite)(file, bytes, size, offset);
}

ssize_t pread(int file, void* bytes, size_t size, off_t offset) {
  return strikes(count("pread"), false) ? -1 : REAL(pread)(file, bytes, size, offset);
}
// NOLINTEND(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)
