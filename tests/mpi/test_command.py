"""What the command, which is one process, does with the mpi plugin."""


def test_check_tries_the_collectives_and_counts_what_needs_ranks(opreg):
    report = opreg.json("check", "--provider", "mpi", "--dtype", "float32", "--quick")
    assert [kernel["result"] for kernel in report["kernels"]] == ["passed"] * 6
    assert (
        report["need_ranks"] == 6
    )  # Four operations that take the format, and one that makes it of two others.
    assert "need several ranks" in opreg("check", "mpi.*", status=1).stderr


def test_an_option_that_is_no_count_is_refused(opreg):
    plugins = opreg.json("plugins", env={"OPREG_MPI_MOST_COUNT": "0"})
    assert "most_count is no count" in next(each for each in plugins if each["name"] == "mpi")["reason"]
