- id: gaze-static
  name: gaze check --static
  description: Infer which effects the tests check, and apply the gates. Runs none of the project.
  entry: gaze check --static
  language: python
  # A changed test or setting can uncover a function in any file, so the whole project is read.
  pass_filenames: false
  files: (\.py|\.go|(^|/)(\.gaze\.ya?ml|\.gaze/baseline\.json|pyproject\.toml|go\.mod))$
