' Sorts each workbook of a folder by its column "Text", filters its column "category", and saves it.
' Like a person, it only picks a cell, and leaves it to LibreOffice to find the table around that.
Sub Main(folder, category)
    On Error GoTo Finish
    file = Dir(folder & "/*.xlsx")
    Do While file <> ""
        book = StarDesktop.loadComponentFromURL(folder & "/" & file, "_blank", 0, Array())
        view = book.CurrentController
        cell = Header(view.ActiveSheet, "Text")
        view.select(cell)
        CreateUnoService("com.sun.star.frame.DispatchHelper").executeDispatch(view.Frame, ".uno:SortDescending", "", 0, Array())

        table = TableAround(book, cell)
        Dim wanted As New com.sun.star.sheet.TableFilterField
        wanted.Field = Header(table.ReferredCells, "(sortwell_)?category").CellAddress.Column - table.DataArea.StartColumn
        wanted.Operator = com.sun.star.sheet.FilterOperator.EQUAL
        wanted.StringValue = category
        table.FilterDescriptor.setFilterFields(Array(wanted))
        table.refresh()

        Dim saving As New com.sun.star.beans.PropertyValue
        saving.Name = "FilterName"
        saving.Value = "Calc MS Excel 2007 XML"
        book.storeToURL(folder & "/saved/" & file, Array(saving))
        book.close(True)
        file = Dir()
    Loop
Finish:
    Open folder & "/error.txt" For Output As #1
    If Err Then Print #1, file & ", line " & Erl & ": " & Error$
    Close #1
    StarDesktop.terminate()
End Sub

Function Header(cells, title)
    seeking = cells.createSearchDescriptor()
    seeking.SearchString = title
    seeking.SearchRegularExpression = True
    seeking.SearchWords = True
    seeking.SearchCaseSensitive = True
    Header = cells.findFirst(seeking)
End Function

Function TableAround(book, cell)
    For Each table In book.DatabaseRanges
        If table.ReferredCells.queryIntersection(cell.RangeAddress).Count > 0 Then
            TableAround = table
            Exit Function
        End If
    Next
    TableAround = book.getPropertyValue("UnnamedDatabaseRanges").getByTable(cell.CellAddress.Sheet)
End Function
