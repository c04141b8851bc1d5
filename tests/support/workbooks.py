"""Builds .xlsx files."""

import io

import openpyxl


def build_workbook(rows_by_title):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for title, rows in rows_by_title.items():
        worksheet = workbook.create_sheet(title)
        for row in rows:
            worksheet.append(row)
    return workbook


def serialize_workbook(workbook):
    file = io.BytesIO()
    workbook.save(file)
    return file.getvalue()
