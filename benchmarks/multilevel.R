# The peers of multilevel.py. Each prints its processor seconds, and rstanarm its fewest effective draws too.
arguments <- commandArgs(trailingOnly = TRUE)
seconds <- function(work) sum(system.time(work)[c("user.self", "sys.self")])

if (arguments[1] == "lmer") {
  suppressMessages(library(lme4))
  write.csv(InstEval, arguments[2], row.names = FALSE)
  cat(seconds(lmer(y ~ service + (1 | s) + (1 | d), InstEval)))
} else {
  suppressMessages(library(rstanarm))
  rows <- read.csv(arguments[2])
  taken <- seconds(
    fit <- stan_glmer(as.formula(arguments[3]), rows, arguments[4], chains = 2, refresh = 0, seed = 1)
  )
  cat(taken, min(summary(fit)[names(fixef(fit)), "n_eff"]))
}
