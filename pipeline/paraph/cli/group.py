"""The `paraph` command, with all its verbs."""

import click

from paraph.cli import enrolment, evaluation, maintenance, one_image, review, scanning


class _InGivenOrder(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(
    "paraph",
    cls=_InGivenOrder,
    commands=[
        scanning.demo,
        enrolment.enrol,
        enrolment.accounts,
        scanning.scan,
        scanning.rescore,
        scanning.report,
        one_image.verify,
        one_image.identify,
        review.feedback,
        review.outcomes,
        review.history,
        evaluation.evaluate,
        scanning.run,
        maintenance.status,
        maintenance.writers,
        maintenance.stamps,
        enrolment.calibrate,
        enrolment.refit,
        maintenance.remove,
        maintenance.compact,
        maintenance.repair,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(package_name="paraph")
def group() -> None:
    """Verify the handwritten signatures in archives of cheque images.

    Start with `paraph demo`. Every place is a local path or a URL such as s3://bucket/folder.
    """
