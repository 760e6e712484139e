#include "emend/trainer.hpp"
#include "support/python_environment.hpp"

namespace emend {
namespace {

class Trl : public Trainer {
 public:
  static constexpr About kAbout{
      .name = "trl",
      .summary = "Trains with TRL and PEFT, on a GPU if there is one and else on the CPU.",
      .options =
#include "trl_options.inc"
  };
  static constexpr std::uint64_t kFlags = EMEND_TRAINER_PROGRAM;

  explicit Trl(const Setup& setup) : environment_(setup) {}

  // TRL learns every token of a `messages` row, whatever its weights.
  static std::string plan(const Plan& plan) {
    return plan.method == "sft" ? R"({"use": "trl_prompt_completion"})" : "";
  }

  static void validate(const Job& job) {
    const Json format = job.manifest()["format"];
    const std::string name = format.string();
    const std::string method = job.manifest()["method"].string();
    if (name == "preference_chat_dpo" ||
        (name == "kto_unpaired" && (method == "kto" || method == "sft")))
      return;
    if (method == "sft" && (name == "trl_prompt_completion" || name == "openai_chat_sft")) return;
    format.refuse("cannot train by " + method + " on the format " + name);
  }

  void submit(const Job& job) const {
    const std::string python = environment_.interpreter(
        [&job](const auto& arguments) { return job.run({arguments}); },
        [&job](std::string message) { job.say(std::move(message)); }, job.call());
    Program driver{{python, "-m", "emend_trl"}, support::PythonEnvironment::variables()};
    if (job.processes() > 1)
      driver.arguments.insert(driver.arguments.begin() + 1, {"-m", "torch.distributed.run"});
    job.launch(driver);
  }

 private:
  support::PythonEnvironment environment_;
};

}  // namespace
}  // namespace emend

EMEND_PLUGINS(emend::Trl)
