from sklearn.metrics import roc_curve


def youden(y_test, y_score):
    fpr, tpr, thresholds = roc_curve(y_test, y_score)
    return max(zip(tpr - fpr, thresholds))[1]
