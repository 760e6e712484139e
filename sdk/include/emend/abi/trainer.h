/* The trainer role: a frozen run in, an artifact out.
 *
 *   plan -> check, on any worker -> validate -> submit -> poll ... -> fetch, or cancel
 *
 * The host may die at any moment, and any of the last four may be a new process's first call. So
 * keep what they need in the job's state, never in the instance. */
#ifndef EMEND_ABI_TRAINER_H
#define EMEND_ABI_TRAINER_H

#include "emend/abi/format.h"

#define EMEND_TRAINER_ROLE "emend.trainer/1"

enum {
  /* It sends the frozen rows to a service, which may charge for the job. */
  EMEND_TRAINER_HOSTED = 1,
  /* Its job is the program that `submit` gives to `launch`. The host follows and cancels that, so
   * `poll`, `cancel` and `fetch` are never called. */
  EMEND_TRAINER_PROGRAM = 2,
  /* That program's output is for the user to watch. */
  EMEND_TRAINER_SHOWS_LOG = 4
};

typedef struct emend_plan {
  size_t struct_size;
  emend_string method;
  emend_string tuning;
  uint64_t will_submit; /* 0 for a dry run, which should need no key. */
  /* May be set: the format to freeze in, as JSON such as {"use": "openai_dpo"}. */
  emend_string format;
} emend_plan;

enum {
  EMEND_JOB_RUNNING = 0,
  EMEND_JOB_SUCCEEDED = 1,
  EMEND_JOB_FAILED = 2,
  EMEND_JOB_CANCELED = 3,
  EMEND_JOB_INTERRUPTED = 4 /* Through no fault of its own; `submit` would carry on with it. */
};

typedef struct emend_job_status {
  size_t struct_size;
  uint64_t state; /* EMEND_JOB_* */
  emend_string cause;
} emend_job_status;

/* A number that is absent is NaN. */
typedef struct emend_job_event {
  size_t struct_size;
  double step;
  double steps;
  double loss;
  double test_loss;
  emend_string message;
} emend_job_event;

typedef struct emend_artifact {
  size_t struct_size;
  emend_string type; /* "adapter", "model" or "hosted" */
  emend_string uri;
  emend_string base_model; /* By default the run's model. */
  emend_string revision;   /* Optional. */
} emend_artifact;

/* When one of the functions fails, return EMEND_FAILED. */
typedef struct emend_job {
  size_t struct_size;
  const emend_json* manifest;
  emend_string folder; /* Absolute. It holds the frozen files, which match their hashes. */
  emend_string output; /* An existing folder for the artifact. */
  emend_string state;  /* As last saved. Empty at first. */
  uint64_t processes;  /* How many the launcher asks for, on all nodes together. */

  /* Stores UTF-8 text durably before it returns. Save before and after anything that must not be
   * done twice. `job_may_exist` is 1 from just before a job is created. Never store a key. */
  emend_status (*save)(emend_call* call, emend_string state, uint32_t job_may_exist);
  /* Adds to the run's progress, which the user sees at once. */
  emend_status (*report)(emend_call* call, const emend_job_event* event);
  /* Runs a program on this machine and waits for it. Its output goes to the run's log. */
  emend_status (*run)(emend_call* call, const emend_program* program, int32_t* exit_status);
  /* Starts the job's program with the pipeline's launcher, unless it is running or has succeeded.
   * Its variables are stored, so none may be a key. Both run in the pipeline's folder. */
  emend_status (*launch)(emend_call* call, const emend_program* program);
} emend_job;

typedef struct emend_trainer {
  size_t struct_size;
  uint64_t flags;      /* EMEND_TRAINER_* */
  const char* methods; /* Those it takes, such as "sft dpo". NULL for any. */
  const char* tunings; /* Likewise. */

  /* These three are optional, and come before anything is submitted. `check` leaves examples out
   * of the run, and `validate` turns down the frozen run as a whole. */
  emend_status (*plan)(void* instance, emend_call* call, emend_plan* plan);
  emend_status (*check)(void* instance, emend_call* call, const emend_check_batch* batch);
  emend_status (*validate)(void* instance, emend_call* call, const emend_job* job);

  /* Called again on each resume, so it must find a job that exists and not make a second. */
  emend_status (*submit)(void* instance, emend_call* call, const emend_job* job);
  emend_status (*poll)(void* instance, emend_call* call, const emend_job* job,
                       emend_job_status* status);
  /* Also called when `submit` did not finish. The host polls on while the status is running. */
  emend_status (*cancel)(void* instance, emend_call* call, const emend_job* job,
                         emend_job_status* status);
  emend_status (*fetch)(void* instance, emend_call* call, const emend_job* job,
                        emend_artifact* artifact);
} emend_trainer;

#endif
