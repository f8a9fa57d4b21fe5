# Study 1a of github.com/carr324/Python-R-RevCorrLeaders, from its raw Qualtrics table.
space:
  kind: sinusoid
  base: raw/baseImg_grayscale_blurred_400x400.jpg
  size: 400
  rcicr: {seed: 1, trials: 300}
trials:
  columns: {ResponseId: participant}
  keep: {Finished: 1, SubjectType: real}
  unfold: {response: "t{stimulus:[0-9]+}"}
  values:
    response: {1: inverted, 2: original}
