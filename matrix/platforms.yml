# What each platform's name means. Change the labels to those of your own runners.
h100:
  runs-on: [self-hosted, linux, h100]
  vars: {backend: cuda}
b200:
  runs-on: [self-hosted, linux, b200]
  vars: {backend: cuda}
mi350x:
  runs-on: [self-hosted, linux, mi350x]
  vars: {backend: hip}
cpu:
  runs-on: ubuntu-latest
  vars: {backend: cpu}
