# Writes results_tables.json: estimates and standard errors under treatment coding, with centred numbers.
# Run it from the project's root.
suppressMessages({library(MASS); library(nnet); library(lme4); library(jsonlite)})
centred <- function(x) x - mean(x)
rows <- function(table) unname(as.matrix(table[, 1:2]))
of <- function(fit) rows(coef(summary(fit)))

penguins <- na.omit(read.csv("data/penguins.csv", na.strings = c("", "NA"), stringsAsFactors = TRUE))
penguins <- transform(penguins, flipper = centred(flipper_length_mm), depth = centred(bill_depth_mm),
                      gentoo_first = relevel(species, "Gentoo"))
howell <- read.csv("data/Howell1.csv")
admissions <- read.csv("data/UCBadmit.csv", stringsAsFactors = TRUE)
wine <- read.csv("data/wine.csv", stringsAsFactors = TRUE)
sleep <- read.csv("data/sleepstudy.csv")
insurance <- with(Insurance, data.frame(District = paste0("d", District), Age = paste0("a", as.integer(Age)),
                                        Holders, Claims))

mixed <- lmer(Reaction ~ centred(Days) + (centred(Days) | Subject), sleep)
islands <- summary(multinom(relevel(island, "Torgersen") ~ depth + sex, penguins, trace = FALSE))
square <- lm(height ~ weight + I(weight^2), howell)
write_json(list(
  crossed = of(lm(body_mass_g ~ gentoo_first * sex + gentoo_first * flipper, penguins)),
  three_way = of(lm(body_mass_g ~ sex * flipper * depth, penguins)),
  positive = of(glm(body_mass_g ~ species * sex, Gamma("log"), penguins)),
  binary = of(glm(cbind(admit, reject) ~ dept * applicant.gender, binomial, admissions)),
  count = of(glm(Claims ~ District + Age + offset(log(Holders)), poisson, insurance)),
  ordinal = of(polr(ordered(rating) ~ temp + contact, wine, Hess = TRUE)),
  unordered = cbind(c(t(islands$coefficients)), c(t(islands$standard.errors))),
  mixed = of(mixed),
  mixed_sds = as.data.frame(VarCorr(mixed))$sdcor,
  square = of(square),
  insurance = insurance
), "tests/reference/results_tables.json", digits = I(6), dataframe = "columns")
