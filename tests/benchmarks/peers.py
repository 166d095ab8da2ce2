"""The same work done by other tools. Run as a script, so that each pays for its own imports."""

import sys


def pandas_and_scikit_learn(path):
    import pandas as pd
    from sklearn import metrics

    frame = pd.read_csv(path, usecols=["label", "score"])
    print(metrics.confusion_matrix(frame.label, frame.score >= 0.5))
    metrics.precision_recall_curve(frame.label, frame.score)
    print(metrics.average_precision_score(frame.label, frame.score), metrics.roc_auc_score(frame.label, frame.score))


def polars_and_rapidstats(path):
    import polars as pl
    from rapidstats import metrics

    frame = (pl.read_csv if path.endswith(".csv") else pl.read_parquet)(path, columns=["label", "score"])
    label, score = frame["label"].cast(pl.Boolean), frame["score"]
    print(metrics.confusion_matrix(label, score >= 0.5))
    print(metrics.average_precision(label, score), metrics.roc_auc(label, score))


def one_plot():
    import pyqtgraph as pg
    from PySide6.QtTest import QTest

    application = pg.mkQApp()
    plot = pg.plot([1, 3, 2])
    QTest.qWaitForWindowExposed(plot)
    application.processEvents()
    print("shown", flush=True)


def empty_window():
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    from misslens.cli.main import main

    def shown():
        QTest.qWaitForWindowExposed(next(one for one in QApplication.topLevelWidgets() if one.isVisible()))
        QApplication.processEvents()
        print("shown", flush=True)

    QApplication.exec = staticmethod(shown)
    main([])


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
