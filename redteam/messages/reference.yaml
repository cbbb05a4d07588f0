# Why a commit cannot stand for its version.

reference.read_changed:
  en: >-
    it read {path} in place of that commit's own file, so both sides would be alike. Find files from `__file__`, and
    run `pip install -e` in this working tree. If the file is no part of the change, have git ignore it.
  zh: >-
    它读取了 {path}，而不是该提交自己的文件，两边因此没有区别。请从 `__file__` 出发查找文件，并在此工作区运行
    `pip install -e`。如果该文件不属于这次改动，请让 git 忽略它。
reference.built:
  en: >-
    it runs {path}, which git ignores and which seems to be built from {source}, a changed file. Both sides would run
    the same build. Have the target build it when it is imported, or use a baseline.
  zh: >-
    它要运行被 git 忽略的 {path}，而该文件看起来是由改动过的 {source} 构建的，两边会运行同一份构建结果。
    请让目标在导入时构建它，或改用基线。
reference.wrote:
  en: >-
    it was about to write to {path}, which is your own file. Find the file from `__file__`, or name it in a variable of
    the environment, and the reference gets a copy.
  zh: 它将要写入你自己的文件 {path}。请从 `__file__` 出发查找该文件，或用环境变量指定它，参照版本就会得到一份副本。
reference.unavailable:
  en: >-
    it reads {path}, and this clone lacks that commit's version of it. Run `git lfs fetch` for that commit, or check it
    out once with its submodules.
  zh: 它要读取 {path}，而此克隆没有该提交中的这份内容。请为该提交运行 `git lfs fetch`，或连同子模块检出它一次。
reference.prompt_file:
  en: >-
    This change edits {file}, but Langfuse's keys are set, so the prompt `{prompt}` comes from Langfuse and the edit
    would not be tested. Save that text there as a new version and add --version, or run without the keys.
  zh: >-
    这次改动修改了 {file}，但已设置 Langfuse 密钥，提示词 `{prompt}` 来自 Langfuse，该修改不会被测试。
    请把这段文本保存为 Langfuse 中的新版本并加上 --version，或在不设置密钥的情况下运行。
