Attribute VB_Name = "PlainfitPython"
Option Explicit

' The bridge between Excel and plainfit's Python. The declarations below, and the procedures
' XLPy, XLPyLoadDLL and ParentFolder at the end, are xlwings', under this licence:
$xlwings_declarations

#If Not Mac Then
Private Declare PtrSafe Function GetCurrentProcessId Lib "kernel32" () As Long
#End If

' ---- Worksheet functions ----

$functions

' xlwings gives a refused row as empty text, which a sum would pass over in silence.
Private Function NumbersOnly(ByVal answer As Variant) As Variant
    Dim down As Long, across As Long
    If Not IsArray(answer) Then
        NumbersOnly = NumberOrError(answer)
        Exit Function
    End If
    If HasRows(answer) Then
        For down = LBound(answer, 1) To UBound(answer, 1)
            For across = LBound(answer, 2) To UBound(answer, 2)
                answer(down, across) = NumberOrError(answer(down, across))
            Next across
        Next down
    Else
        For across = LBound(answer) To UBound(answer)
            answer(across) = NumberOrError(answer(across))
        Next across
    End If
    NumbersOnly = answer
End Function

Private Function NumberOrError(ByVal content As Variant) As Variant
    If VarType(content) = vbDouble Then NumberOrError = content Else NumberOrError = CVErr(2042)
End Function

Private Function HasRows(ByVal answer As Variant) As Boolean
    On Error Resume Next
    HasRows = UBound(answer, 2) >= LBound(answer, 2)
End Function

' Where a model file is looked for. It is passed to Python as a value, never in a command.
Private Function CallerFolder() As String
    On Error Resume Next
    CallerFolder = Application.Caller.Worksheet.Parent.Path
End Function

Public Sub DescribeFunctions()
    Dim host As Object
    On Error Resume Next
    Set host = Application
$descriptions
End Sub

' ---- The ribbon ----

$callbacks

' The whole command is fixed when the add-in is installed: no workbook has a say in it.
Private Sub RunCommand(ByVal job As String)
    Dim outcome As Variant, python As String, logFile As String
    On Error GoTo Failed
    If ActiveWindow Is Nothing Then GoTo NoWorkbook
#If Mac Then
    python = $mac_python
    logFile = Environ("HOME") & "/$log"
    outcome = AppleScriptTask("$script", "VbaHandler", "false;|" & python & "|$mac_opening" & _
        "import plainfit_addin.ribbon as r; r.main('" & job & "')|||" & logFile)
    If CStr(outcome) = "1" Then GoTo Failed
#Else
    python = $windows_python
    logFile = Environ("TEMP") & "\$log"
    outcome = CreateObject("WScript.Shell").Run(python & " -c ""$windows_opening" & _
        "import plainfit_addin.ribbon as r; r.main('" & job & "', " & GetCurrentProcessId() & ")""", 0, True)
    If outcome = $no_workbook Then GoTo NoWorkbook
    If outcome <> 0 Then GoTo Failed
#End If
    Exit Sub
NoWorkbook:
    MsgBox "Open a workbook first, and enable editing.", vbInformation, "plainfit"
    Exit Sub
Failed:
    MsgBox "plainfit could not run " & python & ". " & Err.Description & vbLf & "If Python started, its reason is in " & _
        logFile & ". Otherwise run plainfit-addin install again.", vbExclamation, "plainfit"
End Sub

' Python calls these two through Application.Run. Being private, no cell can.
Private Function AskUser(ByVal question As String, ByVal suggested As String) As String
    AskUser = InputBox(question, "plainfit", suggested)
End Function

Private Function AddName(ByVal book As String, ByVal newName As String, ByVal refersTo As String, ByVal note As String) As String
    On Error GoTo Failed
    Workbooks(book).Names.Add Name:=newName, RefersTo:=refersTo
    On Error Resume Next
    Workbooks(book).Names(newName).Comment = note
    Exit Function
Failed:
    AddName = "Excel refused the name " & newName & ": " & Err.Description
End Function

' ---- Starting Python ----
' xlwings' own versions of these two read settings from the active workbook and its folder.

Private Function GetConfig(ByVal setting As String, Optional ByVal otherwise As String = "") As String
#If Mac Then
    Err.Raise 1000, Description:="The PF_ functions need Excel for Windows."
#Else
    If setting = "INTERPRETER_WIN" Then GetConfig = $interpreter Else GetConfig = otherwise
#End If
End Function

Private Function XLPyCommand() As String
    XLPyCommand = $windows_python & " -c ""${windows_opening}import xlwings; xlwings.serve('$$(CLSID)')"""
End Function

$xlwings_procedures
